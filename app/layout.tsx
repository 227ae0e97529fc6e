import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './tokens.css';
import './base.css';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';

export const metadata: Metadata = {
  title: 'Waybill',
  icons: './icon.svg',
  description: 'A local-first dashboard for releases of agent environments.',
};

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <noscript>Waybill runs entirely in your browser, and needs JavaScript.</noscript>
        {children}
      </body>
    </html>
  );
}
