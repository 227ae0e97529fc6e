import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { EmptyState } from '@/components/ui/Feedback';
import { messageOf } from '@/lib/core/errors';

interface Props {
  resetOn: unknown;
  children: ReactNode;
}

/** A fault in one screen leaves the others, and the draft, within reach. */
export class ErrorBoundary extends Component<Props, { message: string | null }> {
  override state: { message: string | null } = { message: null };

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  override componentDidUpdate({ resetOn }: Props): void {
    if (resetOn !== this.props.resetOn) this.setState({ message: null });
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <EmptyState icon={CircleAlert} title="This screen could not be shown">
        {this.state.message}. The other screens still work, and your draft is kept.
      </EmptyState>
    );
  }
}
