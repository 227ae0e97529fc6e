import { messageOf } from '../core/errors';

const CAUSES = new Map([
  ['ENOENT', 'there is no such file or folder'],
  ['ENOTDIR', 'a part of the path is not a folder'],
  ['EISDIR', 'it is a folder'],
  ['EACCES', 'permission is denied'],
  ['EPERM', 'permission is denied'],
  ['EROFS', 'the disk is read-only'],
  ['ENOSPC', 'the disk is full'],
  ['EDQUOT', 'the disk quota is used up'],
  ['EFBIG', 'a file would be larger than this disk allows'],
  ['EEXIST', 'it already exists'],
  ['ELOOP', 'its symbolic links go round in a circle'],
  ['ENAMETOOLONG', 'the name is too long'],
  ['EMFILE', 'too many files are open'],
  ['EADDRINUSE', 'the port is in use'],
]);

export function systemErrorCode(error: unknown): string | undefined {
  const hasCode = error instanceof Error && 'code' in error;
  return hasCode && typeof error.code === 'string' ? error.code : undefined;
}

export function explainSystemError(error: unknown): string {
  const code = systemErrorCode(error) ?? '';
  // Making a folder where a file stands fails in this way.
  const isBlocked = code === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'mkdir';
  return CAUSES.get(isBlocked ? 'ENOTDIR' : code) ?? messageOf(error);
}
