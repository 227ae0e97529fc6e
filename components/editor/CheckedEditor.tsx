import { CircleAlert, CircleCheck } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Editor, type EditorHandle, type EditorProps } from './Editor';
import styles from './Editor.module.css';
import { lineOf } from './issues';

const ISSUES_LISTED = 20;

/** An editor with its issues listed beneath it. Each leads to its place in the text. */
export function CheckedEditor({
  allClear,
  ...props
}: EditorProps & { allClear: string }): ReactNode {
  const editor = useRef<EditorHandle>(null);
  return (
    <>
      <Editor {...props} ref={editor} />
      <div className={styles.issues} role="status" aria-label="Problems">
        {props.issues.slice(0, ISSUES_LISTED).map(({ message, start }, index) => (
          <button
            key={index}
            type="button"
            data-tone="danger"
            onClick={() => editor.current?.reveal(start)}
          >
            <CircleAlert className="toned" />
            <span className="faint number">Line {lineOf(props.value, start)}</span>
            <span>{message}</span>
          </button>
        ))}
        {props.issues.length === 0 && (
          <div data-tone="ok">
            <CircleCheck className="toned" />
            <span className="soft">{allClear}</span>
          </div>
        )}
      </div>
    </>
  );
}
