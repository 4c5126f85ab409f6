import type { Store } from "../state";

export function install(_store: Store): void {}
