import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { showWorkspace } from '@/lib/state/workspace';

export function BackupButton(): ReactNode {
  return (
    <Button variant="quiet" icon={Archive} onClick={() => showWorkspace()}>
      Back up or restore
    </Button>
  );
}
