export interface Edge {
  readonly from: string;
  readonly to: string;
  capacity: number;
  flow: number;
}

interface Hop {
  edge: Edge;
  /** -1 where it takes back flow that the edge already carries. */
  direction: 1 | -1;
}

/** A small flow network. Capacities may be raised between fillings, and the flow so far stays. */
export class Network {
  private readonly edges: Edge[] = [];
  private total = 0;

  connect(from: string, to: string, capacity: number): Edge {
    const edge = { from, to, capacity, flow: 0 };
    this.edges.push(edge);
    return edge;
  }

  /** Sends all that still fits, and returns the whole flow. */
  fill(source: string, sink: string): number {
    for (let path = this.path(source, sink); path; path = this.path(source, sink)) {
      const amount = Math.min(...path.map(roomOn));
      for (const { edge, direction } of path) edge.flow += direction * amount;
      this.total += amount;
    }
    return this.total;
  }

  private path(source: string, sink: string): Hop[] | undefined {
    // A map is iterated in the order of insertion, which makes this a breadth-first search.
    const paths = new Map<string, Hop[]>([[source, []]]);
    for (const [node, path] of paths) {
      if (node === sink) return path;
      for (const edge of this.edges) {
        if (edge.from !== node && edge.to !== node) continue;
        const hop: Hop = { edge, direction: edge.from === node ? 1 : -1 };
        const next = hop.direction === 1 ? edge.to : edge.from;
        if (roomOn(hop) > 0 && !paths.has(next)) paths.set(next, [...path, hop]);
      }
    }
    return undefined;
  }
}

function roomOn({ edge, direction }: Hop): number {
  return direction === 1 ? edge.capacity - edge.flow : edge.flow;
}
