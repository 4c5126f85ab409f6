// Keeps the state to what makes sense in the atlas on show.

import { DEFAULTS, SETTINGS, type State } from "../state";
import { parsePick } from "./context";
import type { Atlas } from "./source";

/** A user's change, with what must follow from it. */
export function followed(state: State, change: Partial<State>): State {
  const next = { ...state, ...change };
  const reanalysed = SETTINGS.filter((field) => next[field] !== state[field]);
  // People outlast any new analysis, and lassos and points a new k. Clusters outlast nothing.
  const kept = ["subject", "new", ...(reanalysed.join() === "k" ? ["group", "point"] : [])];
  for (const field of ["pick", "from"] as const)
    if (reanalysed.length && !kept.includes(parsePick(next[field])[0])) next[field] = "mean";
  return next;
}

/** What to change because a link or an earlier analysis asks for something that this atlas does not have. */
export function repairs(state: State, atlas: Atlas): Partial<State> {
  const change: Partial<State> = {};
  for (const field of ["x", "y", "z", "pc"] as const) {
    const usual = Math.min(DEFAULTS[field], atlas.percent.length);
    if (!atlas.percent[state[field] - 1] && state[field] !== usual) change[field] = usual;
  }
  for (const field of ["pick", "from"] as const) {
    const [kind, id] = parsePick(state[field]);
    const known = { subject: atlas.ids, new: atlas.patients, cluster: atlas.clusters.map((_, at) => `${at + 1}`) };
    if (Object.hasOwn(known, kind) && !known[kind as keyof typeof known].includes(id)) change[field] = "mean";
  }
  // The average against itself shows nothing, so these views turn to the smallest cluster.
  const { view, pick, from, heat } = { ...state, ...change };
  if (pick === "mean" && (view === "caricature" || (view === "heatmap" && from === "mean" && heat !== "signature")))
    change.pick = `cluster:${atlas.clusters.length}`;
  return change;
}
