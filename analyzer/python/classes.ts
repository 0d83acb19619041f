/**
 * A class and its bases in the order that Python searches them, which is the C3 linearisation. Where there is none,
 * Python refuses the class, and the first base goes first.
 */
export function resolutionOrder<Class>(type: Class, basesOf: (type: Class) => readonly Class[]): Class[] {
  const bases = basesOf(type);
  let chains = bases.map((base) => resolutionOrder(base, basesOf));
  if (chains.length < 2) return [type, ...chains.flat()];
  chains.push([...bases]);
  const order = [type];
  while (chains.length > 0) {
    const heads = chains.map(([head]) => head!);
    const next = heads.find((head) => chains.every((chain) => !chain.includes(head, 1))) ?? heads[0]!;
    order.push(next);
    chains = chains.map((chain) => chain.filter((other) => other !== next)).filter((chain) => chain.length > 0);
  }
  return order;
}
