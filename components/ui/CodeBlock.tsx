import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button';
import styles from './CodeBlock.module.css';

export function CodeBlock({
  children,
  onCopy,
}: {
  children: string;
  onCopy?: (text: string) => void;
}): ReactNode {
  return (
    <div className={styles.block}>
      <pre className="prose grow">{children}</pre>
      {onCopy && (
        <Button variant="quiet" icon={Copy} label="Copy" onClick={() => onCopy(children)} />
      )}
    </div>
  );
}
