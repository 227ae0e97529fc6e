import { z } from 'zod';
import { create } from 'zustand';
import { askPreview } from '@/lib/browser/preview-client';
import { readTyping, writeTyping } from '@/lib/browser/storage/typing';
import {
  domainFieldOf,
  domainYaml,
  isDomainPath,
  namingFile,
  takenApart,
  type SpecTexts,
} from '@/lib/core/authoring/domain/spec-domain';
import { own } from '@/lib/core/collections';
import { setJsonAt } from '@/lib/core/format/edit-json';
import { isJsonObject, jsonFileText } from '@/lib/core/format/json';
import { BUILT_IN_TEXTS } from '@/lib/core/generate/built-in/texts';
import { DEFAULTS } from '@/lib/core/generate/defaults';
import { tryParseJson } from '@/lib/core/format/parse-json';
import { whileBusy } from './activity';
import { reportFailure } from './draft';
import { readPickedText } from './files';
import { endCause, toast } from './notices';
import { navigate, setParams, useRoute } from './router';
import { saveSpec, type SavedSpec } from './saved-specs';

const KEY = 'working-spec';
/** Such as `spec (1).json` and `pilot-spec.json`. */
const SPEC_FILE = /(^|[^a-z])spec([^a-z].*)?\.json$/i;
const DOMAIN_FILE = /\.ya?ml$/i;

const workingSchema = z.object({
  text: z.string(),
  /** The text that the editing began from, or that was last saved. */
  base: z.string(),
  /** The user's own domain file, and the text that its editing began from. */
  domain: z.string().optional(),
  domainBase: z.string().optional(),
  /** What was decided in making the domain from a schema, until it has been read. */
  notes: z.array(z.string()).optional(),
  /** Its name among the saved specs. */
  savedAs: z.string().nullable(),
});
/** The spec on the Design screen, with its domain. It belongs to no release, and outlasts a reload. */
export type WorkingSpec = z.infer<typeof workingSchema>;

function stored(): WorkingSpec | undefined {
  return workingSchema.safeParse(tryParseJson(readTyping(KEY) ?? '')).data;
}

interface Store {
  working: WorkingSpec | undefined;
  /** A dropped spec that awaits confirmation, since loading it would lose edits. */
  offered?: WorkingSpec | undefined;
  starts: number;
}

const useStore = create<Store>(() => ({ working: stored(), starts: 0 }));
let isKept = true;

export function useWorkingSpec(): WorkingSpec | undefined {
  return useStore(({ working }) => working);
}

function keep(working: WorkingSpec): void {
  useStore.setState({ working });
  const wasKept = isKept;
  isKept = writeTyping(KEY, JSON.stringify(working));
  if (isKept) endCause('unstored-spec');
  else if (wasKept) {
    toast('The browser refused to keep this spec. Download it before you leave.', 'danger', {
      cause: 'unstored-spec',
    });
  }
}

export function useOfferedSpec(): WorkingSpec | undefined {
  return useStore(({ offered }) => offered);
}

export function isEdited({ text, base, domain, domainBase }: WorkingSpec): boolean {
  return text !== base || domain !== domainBase;
}

function begun({ text, domain }: SpecTexts, savedAs: string | null = null): WorkingSpec {
  return { text, base: text, domain, domainBase: domain, savedAs };
}

/** It changes whenever another design takes the place of the last. */
export function useStartCount(): number {
  return useStore(({ starts }) => starts);
}

function begin(next: WorkingSpec): void {
  useStore.setState(({ starts }) => ({ starts: starts + 1 }));
  keep(next);
  const edit = next.domain === undefined ? undefined : 'domain';
  if (useRoute.getState().screen !== 'design') return;
  setParams(
    { edit, at: undefined, item: undefined, show: undefined, example: undefined },
    { replace: true },
  );
}

function offer(next: WorkingSpec): void {
  const { working } = useStore.getState();
  if (working && isEdited(working)) useStore.setState({ offered: next });
  else begin(next);
}

export function startSpec(text: string): void {
  offer(begun(takenApart(text)));
}

/** Someone with no spec yet starts from the one that the release carries. */
export function adoptSpec(text: string): void {
  if (!useStore.getState().working) keep(begun(takenApart(text)));
}

export function openSavedSpec(saved: SavedSpec): void {
  offer(begun(saved, saved.name));
}

interface DomainOptions {
  /** The working spec stays, and names the new domain. */
  keepsSpec?: boolean | undefined;
  /** Otherwise, the spec to go with it. */
  spec?: string;
  notes?: string[];
}

export function startDomain(domain: string, { keepsSpec, spec, notes }: DomainOptions = {}): void {
  const { working } = useStore.getState();
  if (!working || !keepsSpec) {
    const text = namingFile(spec ?? jsonFileText({ domain: '', ...DEFAULTS }));
    offer({ ...begun({ text, domain }), notes });
    return;
  }
  const next = { ...working, text: namingFile(working.text), domain, domainBase: domain, notes };
  if (working.domain === working.domainBase) begin(next);
  else useStore.setState({ offered: next });
}

/** A file that was changed elsewhere comes back to the spec that names one. Any other gets its default spec. */
export async function openDomain(domain: string): Promise<void> {
  if (isDomainPath(domainFieldOf(useStore.getState().working?.text ?? ''))) {
    startDomain(domain, { keepsSpec: true });
    return;
  }
  const spec = await whileBusy(askPreview('defaultSpec', domain));
  startDomain(domain, spec && { spec: jsonFileText(spec) });
}

export function dismissNotes(): void {
  const { working } = useStore.getState();
  if (working) keep({ ...working, notes: undefined });
}

/** The user's own or, until it is first changed, the one that the spec names or holds. */
export function domainTextOf({ text, domain }: SpecTexts): string | undefined {
  if (domain !== undefined) return domain;
  const field = domainFieldOf(text);
  if (isJsonObject(field)) return domainYaml(field);
  return typeof field === 'string' ? own(BUILT_IN_TEXTS, field) : undefined;
}

/** A changed built-in domain becomes the user's own, and is the built-in again once that is undone. */
export function editDomain(change: (text: string) => string): void {
  const { working } = useStore.getState();
  const old = working && domainTextOf(working);
  if (!working || old === undefined) return;
  const domain = change(old);
  if (domain === old) return;
  const field = domainFieldOf(working.text);
  const name = typeof field === 'string' ? field.replace(DOMAIN_FILE, '') : 'domain';
  if (domain === own(BUILT_IN_TEXTS, name) && working.domainBase === undefined) {
    keep({ ...working, text: setJsonAt(working.text, ['domain'], name), domain: undefined });
    return;
  }
  const text =
    working.domain === undefined ? namingFile(working.text, `${name}.yaml`) : working.text;
  keep({ ...working, text, domain });
}

/** For a backup, which would otherwise lack it. */
export function unsavedSpec(): SavedSpec | undefined {
  const { working } = useStore.getState();
  if (!working || !isEdited(working)) return undefined;
  const { text, domain, savedAs } = working;
  const name = `${savedAs ?? 'Design'} (unsaved)`;
  return { name, text, ...(domain !== undefined && { domain }), savedAt: Date.now() };
}

export function settleOffer(isTaken: boolean): void {
  const { offered } = useStore.getState();
  useStore.setState({ offered: undefined });
  if (isTaken && offered) begin(offered);
}

/** A lone spec.json or domain file is no release, so it goes to the Design screen. Says whether it was one. */
export function takeDroppedSpec({ files }: DataTransfer): boolean {
  const [file, ...others] = files;
  if (!file || others.length > 0) return false;
  const isDomain = DOMAIN_FILE.test(file.name);
  if (!isDomain && !SPEC_FILE.test(file.name)) return false;
  readPickedText(file)
    .then(async (text) => {
      if (useRoute.getState().screen !== 'design') navigate({ screen: 'design' });
      if (isDomain) await openDomain(text);
      else startSpec(text);
    })
    .catch(reportFailure);
  return true;
}

export function editSpec(change: (text: string) => string): void {
  const { working } = useStore.getState();
  if (working) keep({ ...working, text: change(working.text) });
}

/** `replaced` is what is saved under that name now, if anything. */
export async function saveWorkingSpec(
  name: string,
  replaced: SpecTexts | undefined,
): Promise<void> {
  const { working } = useStore.getState();
  if (!working) return;
  await saveSpec(name, working, replaced);
  const now = useStore.getState().working ?? working;
  keep({ ...now, base: working.text, domainBase: working.domain, savedAs: name });
}
