// The first import of the page, so that it runs before any schema is built or worker started.
import '@/lib/browser/page-setup';
