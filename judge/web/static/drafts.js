// A problem's drafts. Each tab writes one of its own, so that nothing unsent is ever overwritten.

import { storage } from "./shared.js";

export class Drafts {
  #prefix;
  #key; // where this page keeps what is in its editor
  #replaces = null; // the draft that this tab had before it was loaded again

  constructor(problem) {
    this.#prefix = `draft:${problem}`;
    this.startAnother();
  }

  /** Leaves the editor's text as a draft of its own, because something else is to take its place. */
  startAnother() {
    this.#key = `${this.#prefix}/${Date.now()}-${Math.random()}`;
    this.#replaces = null;
  }

  /** The draft to begin with: this tab's own, or else the latest. */
  resume() {
    const all = this.#all();
    const own = all.find(({ key }) => key === this.#lastOfTab());
    this.#replaces = own?.key ?? null;
    return own ?? all[0];
  }

  keep(draft) {
    if (!storage.set(this.#key, draft.source ? { ...draft, at: Date.now() } : null)) return;
    if (this.#replaces) storage.set(this.#replaces, null);
    this.#replaces = null;
    this.#lastOfTab(this.#key);
  }

  /** Keeps a draft that has been submitted, to go on from. It is no longer offered as unsent. */
  keepAsSent(draft) {
    for (const one of this.#all()) {
      if (one.isSent || one.source === draft.source) storage.set(one.key, null);
    }
    this.keep({ ...draft, isSent: true });
  }

  /** The unsent drafts that differ from this text, the latest first. */
  others(source) {
    const unsent = this.#all().filter((one) => !one.isSent && one.source !== source && one.key !== this.#key);
    return unsent.filter((one, place) => unsent.findIndex((other) => other.source === one.source) === place);
  }

  discard(source) {
    for (const one of this.#all()) if (one.source === source) storage.set(one.key, null);
  }

  #all() {
    const keys = storage.keys().filter((key) => key === this.#prefix || key.startsWith(`${this.#prefix}/`));
    const drafts = keys.map((key) => {
      const stored = storage.get(key);
      // The first release kept one draft, as a list.
      const [language, filename, source] = Array.isArray(stored) ? stored : [];
      return { key, at: 0, ...(Array.isArray(stored) ? { language, filename, source } : stored) };
    });
    return drafts.filter(({ source }) => source).sort((a, b) => b.at - a.at);
  }

  #lastOfTab(key) {
    try {
      if (key) sessionStorage.setItem(this.#prefix, key);
      return sessionStorage.getItem(this.#prefix);
    } catch {
      return null;
    }
  }
}
