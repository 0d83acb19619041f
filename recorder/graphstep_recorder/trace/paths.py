"""Names each layer by the attributes that lead to it, such as `layers.2.blocks.0`."""
from collections import defaultdict
from typing import Any, Callable, Iterable


def attribute_paths(
    wanted: list[Any],
    known: Iterable[Any],
    children: Callable[[Any], Iterable[tuple[str, Any]]],
    is_wrapper: Callable[[Any], bool],
) -> dict[int, str]:
    """A path begins at a network: a layer that nothing but wrappers holds. `known` may hold those who hold the `wanted`."""
    layers = list({id(layer): layer for layer in [*known, *wanted]}.values())
    held = {id(child) for layer in layers for _, child in children(layer)}
    pending = [(layer, type(layer).__name__, "", id(layer)) for layer in reversed(layers) if id(layer) not in held]
    places: dict[int, tuple[str, str, int]] = {}
    while pending:
        layer, network, path, root = pending.pop()
        if id(layer) in places:
            continue
        places[id(layer)] = (network, path, root)
        for name, child in reversed(list(children(layer))):
            if not path and is_wrapper(layer):
                pending.append((child, name, "", id(child)))
            else:
                pending.append((child, network, f"{path}.{name}" if path else name, root))

    found = {id(layer): places.get(id(layer), (type(layer).__name__, "", id(layer))) for layer in wanted}
    roots = defaultdict(set)
    for _, path, root in found.values():
        roots[path].add(root)
    # Where two networks have a path in common, each gets its own name in front.
    alike = {root for path, sharing in roots.items() if path and len(sharing) > 1 for root in sharing}
    names: dict[int, str] = {}
    for network, _, root in (place for place in places.values() if place[2] in alike and place[2] not in names):
        twins = [name for name in names.values() if name.split("#")[0] == network]
        names[root] = f"{network}#{len(twins) + 1}" if twins else network
    return {key: ".".join(filter(None, [names.get(root), path])) for key, (_, path, root) in found.items()}
