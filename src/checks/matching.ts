/**
 * The wants that are left over when as many as possible get an offer of their own. This is a maximum bipartite
 * matching by augmenting paths: a want gives up its offer whenever it can take another.
 */
export function unmatched<Want, Offer>(
  wants: readonly Want[],
  offers: readonly Offer[],
  fits: (want: Want, offer: Offer) => boolean,
): Want[] {
  const choices = wants.map((want) => offers.flatMap((offer, index) => (fits(want, offer) ? index : [])));
  const holders = new Map<number, number>();

  function place(want: number, tried: Set<number>): boolean {
    const own = choices[want] ?? [];
    const offer = own.find((choice) => !holders.has(choice)) ?? own.find((choice) => vacate(choice, tried));
    if (offer !== undefined) holders.set(offer, want);
    return offer !== undefined;
  }

  function vacate(offer: number, tried: Set<number>): boolean {
    const holder = holders.get(offer);
    return holder !== undefined && !tried.has(offer) && place(holder, tried.add(offer));
  }

  return wants.filter((_, want) => !place(want, new Set()));
}
