// @vitest-environment happy-dom
import { fireEvent } from '@testing-library/dom';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { startSinglePresses } from './single-press';

let stop: () => void;
let heard: string[];

beforeEach(() => {
  stop = startSinglePresses();
  heard = [];
  document.body.innerHTML = `<div id="page">
    <button id="revert"></button><button id="other"></button>
    <button id="next" data-repeats></button><p id="text"></p>
    <input id="field"><textarea id="lines"></textarea></div>`;
  for (const type of ['click', 'keydown'])
    byId('page').addEventListener(type, ({ target }) => heard.push((target as Element).id));
});

afterEach(() => {
  stop();
  document.body.innerHTML = '';
});

function byId(id: string): HTMLElement {
  return document.getElementById(id) ?? expect.unreachable();
}

test.each([
  ['revert', 'revert', ['revert']],
  ['revert', 'other', ['revert']],
  ['revert', 'next', ['revert']],
  ['revert', 'text', ['revert']],
  ['text', 'revert', ['text']],
  ['next', 'revert', ['next']],
  ['next', 'next', ['next', 'next']],
  ['text', 'text', ['text', 'text']],
])('a double click that begins on %s and ends on %s', (first, second, expected) => {
  fireEvent.click(byId(first), { detail: 1 });
  fireEvent.click(byId(second), { detail: 2 });
  expect(heard).toEqual(expected);
});

test('separate clicks and presses all count, and a held Enter only where it is harmless', () => {
  for (const detail of [1, 1, 0]) fireEvent.click(byId('revert'), { detail });
  fireEvent.keyDown(byId('field'), { key: 'Enter' });
  for (const id of ['revert', 'field', 'next', 'lines'])
    fireEvent.keyDown(byId(id), { key: 'Enter', repeat: true });
  expect(heard).toEqual(['revert', 'revert', 'revert', 'field', 'next', 'lines']);
});
