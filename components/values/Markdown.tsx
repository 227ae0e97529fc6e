import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import styles from './Markdown.module.css';
import { Special } from './Scalar';

/** Parsing more than this would freeze the page. */
const MAX_RENDERED = 300_000;

const COMPONENTS: Components = {
  // An image would be a request to someone else's server.
  img: ({ alt }) => <Special>{`image: ${alt ?? ''}`}</Special>,
  a: ({ href = '', children }) =>
    /^(https?:|mailto:)/i.test(href) ? (
      <a href={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
};

/** Raw HTML is shown as the text that it is. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  if (children.length > MAX_RENDERED) {
    return (
      <pre className="prose">
        {children.slice(0, MAX_RENDERED)}{' '}
        <Special>too long to show in full: the editor has all of it</Special>
      </pre>
    );
  }
  return (
    <div className={styles.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {children}
      </ReactMarkdown>
    </div>
  );
});
