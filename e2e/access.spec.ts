import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from './support/test';

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing serious on the main screens, in ${colorScheme}`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const found: string[] = [];
    const scan = async (screen: string): Promise<void> => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(
        ({ impact }) => impact === 'serious' || impact === 'critical',
      );
      found.push(
        ...serious.map(
          ({ id, nodes }) => `${screen}: ${id} at ${nodes[0]?.html.slice(0, 140) ?? ''}`,
        ),
      );
    };
    await app.openSample();
    for (const screen of [
      'Overview',
      'Records',
      'Tasks',
      'Policies',
      'Tools',
      'Episodes',
      'Checks',
      'SQL',
      'Compare',
      'Mapping',
      'Export',
    ]) {
      await app.go(screen);
      await scan(screen);
    }
    for (const id of ['H-1003', 'EP-11', 'EP-02']) {
      await app.jump(id);
      await scan(id);
    }
    expect(found).toEqual([]);
  });
}
