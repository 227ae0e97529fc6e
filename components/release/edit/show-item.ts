import { navigate, useRoute } from '@/lib/state/router';

export function showItem(id: string, editing: boolean, replace = false): void {
  const { screen, path, params } = useRoute.getState();
  navigate(
    {
      screen,
      path: [id],
      params: {
        q: params.q,
        nth: id === path[0] ? params.nth : undefined,
        edit: editing ? '1' : undefined,
      },
    },
    { replace },
  );
}
