import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { once } from '@/lib/core/collections';
import type { Review } from '@/lib/core/debug/review';
import { messageOf } from '@/lib/core/errors';
import type { Waiver } from '@/lib/core/format/waiver';
import type { DraftEdit } from '@/lib/core/release/draft';
import type { AllowedSigner } from '@/lib/core/signing/allowed-signers';
import type { GivenFiles } from '../given-files';

export interface RecentRelease {
  fingerprint: string;
  name: string;
  releaseId: string | null;
  shape: string;
  tables: number;
  tasks: number;
  bytes: number;
  openedAt: number;
}

export interface StoredEdit {
  fingerprint: string;
  id: string;
  edit: DraftEdit;
  /** When the item was first edited. It orders new entries. */
  createdAt: number;
}

/** What the user settled for one release, kept to be offered for the next of that shape. */
export interface RememberedMapping {
  shape: string;
  fingerprint: string;
  releaseName: string;
  /** The mapping file's text, if they saved one. */
  text: string | null;
  waivers: Waiver[];
}

interface Schema extends DBSchema {
  releases: { key: string; value: RecentRelease };
  files: { key: string; value: GivenFiles };
  edits: { key: [string, string]; value: StoredEdit; indexes: { fingerprint: string } };
  mappings: { key: string; value: RememberedMapping };
  reviews: {
    key: [string, string];
    value: { fingerprint: string; review: Review };
    indexes: { fingerprint: string };
  };
  signers: { key: string; value: AllowedSigner };
}

/** Raise it, and add a step to `upgrade`, for any change to what is stored. */
const STORAGE_VERSION = 1;

export const database = once((): Promise<IDBPDatabase<Schema>> =>
  openDB<Schema>('waybill', STORAGE_VERSION, {
    upgrade(db, from) {
      if (from < 1) {
        db.createObjectStore('releases', { keyPath: 'fingerprint' });
        db.createObjectStore('files');
        db.createObjectStore('edits', { keyPath: ['fingerprint', 'id'] }).createIndex(
          'fingerprint',
          'fingerprint',
        );
        db.createObjectStore('mappings', { keyPath: 'shape' });
        db.createObjectStore('reviews', {
          keyPath: ['fingerprint', 'review.episode_id'],
        }).createIndex('fingerprint', 'fingerprint');
        db.createObjectStore('signers');
      }
    },
  }),
);

export function explainStorageError(error: unknown): string {
  const name = error instanceof Error ? error.name : '';
  if (name === 'QuotaExceededError') return "this browser's storage is full";
  if (name === 'VersionError') return "this browser's storage was written by a newer Waybill";
  return `this browser refused to store it (${messageOf(error)})`;
}
