import { Cache } from '../cache';
import type { SqlConnection } from '../sql/connection';

/** About 60 MB. Below this, pooling would cost more time than it saves memory. */
const LOOSE_COLUMNS = 2_000;
const MOST_ROWS = 100_000;

interface Loaded {
  sqlName: string;
  columns: readonly unknown[];
  rows: number;
}

/**
 * DuckDB never spills the first 30 KB or so of a column, so thousands of small tables would fill
 * its memory. Past some number, those of one shape become views of one table.
 */
export class TablePool {
  private readonly byShape = new Cache<Promise<string>>();
  private columns = 0;
  private members = 0;

  constructor(private readonly newName: () => string) {}

  /** Moves the rows out of `heldIn`. The table's name, rows and types stay as they are. */
  async add(sql: SqlConnection, { sqlName, columns, rows }: Loaded, heldIn: string): Promise<void> {
    if (rows > MOST_ROWS) return;
    const isLoose = this.columns < LOOSE_COLUMNS;
    this.columns += columns.length;
    if (isLoose) return;

    const shape = (await sql.query(`DESCRIBE ${sqlName}`)).map(([, type]) => type);
    const pool = await this.byShape.memoize(shape, async () => {
      const name = this.newName();
      await sql.query(`CREATE TABLE ${name} AS SELECT 0 AS member, * FROM ${sqlName} LIMIT 0`);
      return name;
    });
    const member = (this.members += 1);
    await sql.query(`INSERT INTO ${pool} SELECT ${member}, * FROM ${sqlName}`);
    await sql.query(`DROP TABLE ${heldIn}`);
    await sql.query(
      `CREATE OR REPLACE VIEW ${sqlName} AS SELECT * EXCLUDE (member) FROM ${pool} WHERE member = ${member}`,
    );
  }
}
