import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// A plain file host sends no headers of ours, so each page carries its policy itself.

const INLINE_SCRIPT = /<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gs;
const CHARSET = /<meta charSet="utf-8"\/>/i;

function policyFor(html) {
  const hashes = [...html.matchAll(INLINE_SCRIPT)].map(
    ([, script]) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  );
  return [
    "default-src 'self'",
    `script-src 'self' 'wasm-unsafe-eval' ${hashes.join(' ')}`,
    // Monaco writes its theme into style elements, and draws its squiggles from data: images.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
}

export function prepareForStaticHosts(folder = 'out') {
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.html'))) {
    const path = join(folder, name);
    const html = readFileSync(path, 'utf8');
    if (!CHARSET.test(html)) throw new Error(`${path} has no place for its security policy.`);
    const policy = `<meta http-equiv="Content-Security-Policy" content="${policyFor(html)}"/>`;
    writeFileSync(
      path,
      html.replace(CHARSET, (charset) => charset + policy),
    );
  }
  // Without it, GitHub Pages leaves out `_next`.
  writeFileSync(join(folder, '.nojekyll'), '');
}
