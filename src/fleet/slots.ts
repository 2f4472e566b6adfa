/** Lets only so many pieces of work run at once, in the order of their coming. */
export class Slots {
  size: number;
  taken = 0;
  readonly #waiting: (() => void)[] = [];

  constructor(size: number) {
    this.size = size;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    await new Promise<void>((resolve) => {
      this.#waiting.push(resolve);
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.taken--;
      this.#admit();
    }
  }

  #admit(): void {
    for (; this.taken < this.size && this.#waiting.length > 0; this.taken++) this.#waiting.shift()?.();
  }
}
