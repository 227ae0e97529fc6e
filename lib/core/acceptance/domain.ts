import type { Spec } from '../format/spec';
import { counted } from '../words';
import { requirement, unchecked, type Requirement } from './requirement';

export function domainRequirements({ domain, size }: Spec): Requirement[] {
  const unknown = unchecked('Waybill knows no such domain');
  return [
    ...(domain === undefined ? [] : [requirement(['domain'], domain, unknown)]),
    ...(size === undefined
      ? []
      : [requirement(['size'], `at least ${counted(size, 'row')}`, unknown)]),
  ];
}
