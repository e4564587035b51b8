/** A candidate word that a reference word could be aligned with. */
export interface Match {
  /** Its place in the candidate. */
  place: number;
  /** The matcher that found it; `EXACT` or a later one. */
  stage: number;
}

export const EXACT = 0;

export interface Alignment {
  /** For each reference word. */
  matches: (Match | undefined)[];
  /** Runs of matches that are adjacent, and in the same order, in both captions. */
  chunks: number;
}

/** METEOR's own width. */
const BEAM = 40;

interface Path {
  previous?: Path;
  match?: Match;
  exact: number;
  /** A chunk counts once it has ended. */
  chunks: number;
  /** Of the matches that were passed over, as in the kit. So a tie goes to the earliest match, and last to none. */
  distance: number;
  /** One bit for each candidate word. */
  used: bigint;
}

/**
 * METEOR's beam search, one reference word at a time, for the alignment with the most exact matches, then the fewest
 * chunks, then the least distance. As in the kit, a stem or synonym that has no rival is always taken, and one that
 * has rivals only where it costs no chunk.
 */
export function align(options: readonly (readonly Match[])[], candidateLength: number): Alignment {
  const rivals = new Int32Array(candidateLength);
  for (const matches of options) for (const { place } of matches) rivals[place]++;
  const bits = Array.from(rivals, (_, place) => 1n << BigInt(place));

  let beam: Path[] = [{ exact: 0, chunks: 0, distance: 0, used: 0n }];
  // One step past the end closes the last chunk.
  for (const [position, all] of [...options, []].entries()) {
    const matches = nearest(all, position);
    const certain = matches.length === 1 && rivals[matches[0].place] === 1;
    const next: Path[] = [];
    for (const path of beam) {
      let { distance } = path;
      for (const match of matches) {
        if ((path.used & bits[match.place]) !== 0n) continue;
        keep(next, extend(path, distance, match));
        distance += Math.abs(match.place - position);
      }
      if (!certain) keep(next, extend(path, distance));
    }
    for (const path of next) if (path.match) path.used |= bits[path.match.place];
    beam = next;
  }

  const matches: (Match | undefined)[] = [];
  for (let path = beam[0].previous; path?.previous; path = path.previous) matches.push(path.match);
  return { matches: matches.reverse(), chunks: beam[0].chunks };
}

/** Keeps the search linear in the length of a caption that repeats one word hundreds of times. */
function nearest(matches: readonly Match[], position: number): readonly Match[] {
  if (matches.length <= BEAM) return matches;
  return matches.toSorted((a, b) => Math.abs(a.place - position) - Math.abs(b.place - position)).slice(0, BEAM);
}

function extend(previous: Path, distance: number, match?: Match): Path {
  const endsChunk = previous.match !== undefined && match?.place !== previous.match.place + 1;
  return {
    previous,
    match,
    exact: previous.exact + Number(match?.stage === EXACT),
    chunks: previous.chunks + Number(endsChunk),
    distance,
    used: previous.used,
  };
}

/** Inserts into a beam that is sorted best first, after its equals. */
function keep(beam: Path[], path: Path): void {
  let at = beam.length;
  for (; at > 0; at--) {
    const other = beam[at - 1];
    if ((other.exact - path.exact || path.chunks - other.chunks || path.distance - other.distance) >= 0) break;
    if (at < BEAM) beam[at] = other;
  }
  if (at < BEAM) beam[at] = path;
}
