import type { RunInspection } from '../environment/run-inspection';
import type { Json } from '../format/json';
import type { JsonPath } from '../format/json-tree';
import { shown } from '../format/shown';
import { specSchema, type Spec } from '../format/spec';
import type { Release } from '../release/release';
import { measureCurrencies } from './currencies';
import { domainRequirements } from './domain';
import { EPISODE_FIELDS, episodeRequirements } from './episodes';
import { layoutRequirements } from './layout';
import { requirement, unchecked, type Requirement } from './requirement';
import { tableRequirements } from './tables';
import { taskRequirements } from './task-requirements';

const SPEC_FIELDS = Object.keys(specSchema.shape);
const TABLE_FIELDS = ['min_rows', 'columns', 'links'];

/** Asked against delivered: one row for each thing that the spec says, measured from the data. */
export async function acceptance(
  inspection: RunInspection,
  { spec }: { spec: Spec },
): Promise<Requirement[]> {
  const { release } = inspection;
  // These alone need no task, and to hold every task is dear.
  if (Object.keys(spec).every((field) => EPISODE_FIELDS.includes(field)))
    return episodeRequirements(release, spec);
  const requirements = [
    ...(await domainRequirements(inspection, spec)),
    ...(await taskRequirements(inspection, spec)),
  ];
  if (spec.currencies) {
    const measure = await measureCurrencies(inspection, spec.currencies);
    requirements.push(requirement(['currencies'], spec.currencies.join(', '), measure));
  }
  requirements.push(
    ...(await episodeRequirements(release, spec)),
    ...layoutRequirements(release, spec),
  );
  if (spec.environment_faults?.length) {
    const measure = unchecked('the data cannot show which faults its environment had');
    const asked = spec.environment_faults.join(', ');
    requirements.push(requirement(['environment_faults'], asked, measure));
  }
  for (const [name, table] of Object.entries(spec.tables ?? {})) {
    requirements.push(
      ...(await tableRequirements(inspection, name, table)),
      ...unknownFields(['tables', name], table, TABLE_FIELDS),
    );
  }
  return [
    ...requirements,
    ...unknownFields([], spec, SPEC_FIELDS),
    ...steeringFields(release, spec),
  ];
}

/** Those that a spec may carry, but that neither steer the generator nor can be measured. */
export function unknownSpecFields(spec: Spec): string[] {
  const inTables = Object.entries(spec.tables ?? {}).flatMap(([name, table]) =>
    unknownFields(['tables', name], table, TABLE_FIELDS),
  );
  return [...unknownFields([], spec, SPEC_FIELDS), ...inTables].map(({ field }) => field);
}

function unknownFields(path: JsonPath, given: object, known: readonly string[]): Requirement[] {
  return Object.entries(given)
    .filter(([name]) => !known.includes(name) && name !== '$schema')
    .map(([name, value]) =>
      requirement([...path, name], shown(value as Json), unchecked('Waybill knows no such field')),
    );
}

function steeringFields({ manifest }: Release, spec: Spec): Requirement[] {
  const fields = [
    { field: 'name', asked: spec.name, stated: manifest?.name },
    { field: 'seed', asked: spec.seed?.toString(), stated: manifest?.seed },
  ];
  return fields.flatMap(({ field, asked, stated }): Requirement[] => {
    if (!asked) return [];
    const remark = stated && stated !== asked ? `; the manifest states ${stated}` : '';
    const measure = unchecked(`only steers the generator${remark}`);
    return [{ ...requirement([field], asked, measure), steering: true }];
  });
}
