import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { describeProblem } from '../../lib/core/errors';
import { readCsvRecords, type CsvRecord } from '../../lib/core/files/csv';
import { readingDoubts } from '../../lib/core/inspect/reading-doubts';
import { scratchFolder, waybill } from '../command';
import { utf16, writeFiles } from '../files';
import { HOSTS, inChunks, problemsOf, rowsOf, TERMINAL } from './hosts';

async function read(csv: string): Promise<{ rows: unknown[]; said: string[] }> {
  const release = await TERMINAL.open({ 't.csv': csv });
  const problems = (await problemsOf(release)).filter(({ code }) => code !== 'file.note');
  const said = [...problems, ...(await readingDoubts(release))].map(describeProblem);
  return { rows: await rowsOf(release), said };
}

describe.each(HOSTS)('in the $name', ({ open }) => {
  test('each way of saving a table gives the same rows', async () => {
    const comma = 'id,code,price,note\n1,007,19.90,"a,b;c"\n9007199254740993,010,-0.05,\n';
    const semicolon = 'id;code;price;note\r\n1;007;19.90;"a,b;c"\r\n9007199254740993;010;-0.05;';
    const files = {
      'comma.csv': comma,
      'marked.CSV': `\uFEFF${semicolon}`,
      'stated.csv': `sep=;\r\n${semicolon}\r\n;;;\r\n\r\n`,
      'tabs.tsv': 'id\tcode\tprice\tnote\n1\t007\t19.90\ta,b;c\n9007199254740993\t010\t-0.05\t\n',
      'unicode.csv': utf16(semicolon),
      'old_mac.csv': comma.replaceAll('\n', '\r'),
      'trailing.csv': comma.replaceAll('\n', ',\n'),
      'mixed.csv': comma.replace('\n', '\r\n'),
    };
    const release = await open(files);
    expect(release.tables.names).toHaveLength(Object.keys(files).length);
    for (const name of release.tables.names) {
      expect(await rowsOf(release, name), name).toEqual([
        { id: 1, code: '007', price: '19.90', note: 'a,b;c' },
        { id: 9007199254740993n, code: '010', price: '-0.05', note: null },
      ]);
    }
    expect(await readingDoubts(release)).toEqual([]);
  });
});

test('any table reads back as it was written, however it arrives in chunks', async () => {
  const field = fc.string({ unit: fc.constantFrom(...Array.from('a1é😀 ,;"\n\r\t')) });
  const rows = fc.array(fc.tuple(fc.constantFrom('x', 'y'), field, field), { maxLength: 8 });
  const layout = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    newline: fc.constantFrom('\n', '\r\n'),
  });
  // Longer than the head, which is gathered before any of it is split.
  const start = [
    ['id', 'a', 'b'],
    ['long', 'x'.repeat(70_000), ''],
  ];
  await fc.assert(
    fc.asyncProperty(rows, layout, fc.integer({ min: 1, max: 9 }), async (body, how, size) => {
      const file = inChunks('t.csv', Papa.unparse([...start, ...body], how), size, 69_990);
      const records: CsvRecord[] = [];
      for await (const batch of readCsvRecords(file)) records.push(...batch);
      expect(records.map(({ fields }) => fields)).toEqual([...start, ...body]);
    }),
    { seed: 9, numRuns: 150 },
  );
});

test('drops the space after a separator only where the header has it too', async () => {
  expect((await read('id, total\nO-1, 5\n')).rows).toEqual([{ id: 'O-1', total: 5 }]);
  expect((await read('id,total\nO-1, 5\n')).rows).toEqual([{ id: 'O-1', total: ' 5' }]);
});

test('reads the unnamed index columns that pandas writes', async () => {
  expect((await read(',,id\n0,1,O-1\n')).rows).toEqual([{ column1: 0, column2: 1, id: 'O-1' }]);
});

test('a bad line is named, and the lines below it still load', async () => {
  const lines = ['id,note', '1,"two\nlines"', '2,"open', '3,fine', '4', 'id,note', '5,3" nail'];
  expect(await read(lines.join('\n'))).toEqual({
    rows: [
      { id: 1, note: 'two\nlines' },
      { id: 3, note: 'fine' },
      { id: 5, note: '3" nail' },
    ],
    said: [
      expect.stringContaining('line 4: a quoted field is not closed'),
      't.csv, line 6: it has 1 field, but the header has 2',
      't.csv, line 7: it repeats the header',
    ],
  });
});

test.each([
  ['March report,,\n,,\nid,total,paid\nO-1,5,true\n', 'line 1 looks like a title, and line 3'],
  ['March report\nid;total\nO-1;5\n', 'line 1 looks like a title, and line 2'],
  ['id,total\nO-1,5\nO-2,7\nTotal,12\n', 'line 4: it is read as a row, but looks like a line of'],
  ['id,total\nO-1,5\nO-2,7\n,12\n', 'line 4: it is read as a row, but looks like a line of'],
  ['O-1,open\nO-2,shut\n', 'line 1: it is read as the header, but "O-1" looks like a value'],
  ['id,due_on\nO-1,46082\n', "a spreadsheet's dates (46082 would be 2026-03-01)"],
  ['id;price\nO-1;12,50\n', '"12,50" is not a plain number'],
  ['id,price\nO-1,3\nO-2,N/A\n', '"N/A" is not a plain number'],
  [
    'id,weight\n,kg\nO-1,3\n',
    '"kg" is not a plain number. If the line below the header holds units',
  ],
  ['id,rate\n,%\nO-1,3.5\nO-2,4\n', '"%" is not a plain number. If the line below'],
  ['id,area\n,[m2]\nO-1,3\n', '"[m2]" is not a plain number. If the line below'],
  ['id,price\nO-1,$3.00\nO-2,$-1.50\n', '"$3.00" is not a plain number'],
  ['id,price\nO-1,3\nO-2,#DIV/0!\n', '"#DIV/0!" is not a plain number'],
  ['id,price\nO-1,inf\nO-2,3\n', '"inf" is not a plain number. Write numbers'],
  ['id,price\nO-1,3\nO-2,about 5\nO-3,4\nO-4,6\n', '"about 5" is not a plain number'],
  ['id,price\nO-1,１２\nO-2,3\nO-3,4\nO-4,6\n', '"１２" is not a plain number. Write numbers'],
  ['id,card\nO-1,4.11111E+15\n', 'a long number that a spreadsheet has rounded'],
])('says where it is unsure of %j', async (csv, doubt) => {
  expect((await read(csv)).said).toEqual([expect.stringContaining(doubt)]);
});

test.each([
  'id,kind,amount\n1,sum,5\n2,sum,7\n',
  'id,phone,zip,due_on,days\n1,+64 21 555,02134,01.03.2026,46082\n',
  'region,2025,2026\nnorth,5,7\n',
  'name\nAda\nGrace\n',
  'id,size\n1,10\n2,S\n3,M\n4,12\n',
  'id,zip\n1,02134\n2,10001\n3,94110\n4,K1A 0B1\n',
])('has no doubt about %j', async (csv) => {
  expect((await read(csv)).said).toEqual([]);
});

test('the terminal tells its doubts apart from its answer', () => {
  const folder = writeFiles(scratchFolder(), { 't.csv': 'id,due_on\nO-1,46082\n' });
  const { status, stdout, stderr } = waybill(['check', folder, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { ok: true, findings: [] }]);
  expect(stderr).toContain('warning: t.csv: the column "due_on": It is read as numbers');
});
