/** Finds where a file uses PyTorch or TensorFlow, following imports, aliases and the types of values. */
import { attributeStores } from '../../analyzer/python/classes';
import { allImports, importsIn } from '../../analyzer/python/imports';
import type { Module } from '../../analyzer/python/modules';
import type { FileSpan, SourceFile } from '../../analyzer/python/source-file';
import { field, fields, findAll, isTarget, nameOf, type Node, unwrapped } from '../../analyzer/python/tree';
import { canonical, isListed, isNamespace, type Keywords } from './mapping';
import { type Meaning, Names, OTHER } from './names';
import { likelyMethod, methodOf, resultType } from './types';

export interface Use extends FileSpan {
  readonly api: string;
  /** Known only by the name of a method, on a value whose type the source does not show. */
  readonly uncertain: boolean;
  /** The call's keywords, with the source of their values. */
  readonly keywords: Keywords;
}

/** What the names of other modules mean. */
export interface Modules {
  imported(module: string, member: string | undefined, importer: SourceFile): Meaning | undefined;
  starred(module: string, name: string, importer: SourceFile): Meaning | undefined;
  memberOf(module: Module, name: string): Meaning | undefined;
}

const LITERAL =
  /^(string|concatenated_string|integer|float|list|set|dictionary|tuple|(list|set|dictionary)_comprehension)$/;

/** As in `nn.ReLU(True)`. */
const ENDS_WITH_INPLACE =
  /^torch\.nn\.(functional\.)?(\w*(relu6?|elu)|silu|mish|hard(swish|sigmoid|tanh))$|nn\.Dropout/i;

function returnedBy(api: string | undefined, owner: Meaning | undefined): Meaning | undefined {
  const type = api && resultType(api);
  if (!type) return undefined;
  return owner?.kind === 'instance' && owner.type === type ? owner : { kind: 'instance', type };
}

export class Reader {
  readonly uses: Use[] = [];
  readonly globals = new Names();
  private readonly bodies: (() => void)[] = [];
  /** An alias counts where it is used or, if it never is, where it is made. */
  private readonly idleAliases = new Map<Meaning, Node>();
  private readonly guessesMethods: boolean;

  constructor(
    private readonly file: SourceFile,
    private readonly modules: Modules,
  ) {
    this.guessesMethods = allImports(file).some(({ module }) => /^torch(vision|audio|text)?\b/.test(module));
  }

  read(): void {
    this.visit(this.file.tree.root, this.globals);
    // A function runs after the code around it has bound its names. Reading one adds those inside it.
    for (const body of this.bodies) body();
    for (const [meaning, node] of this.idleAliases) this.count(node, meaning);
  }

  private note(node: Node, api: string, uncertain: boolean, call?: Node): void {
    const given = field(call, 'arguments')?.children ?? [];
    const named = given.filter(({ type }) => type === 'keyword_argument');
    const keywords = new Map(named.map((one) => [nameOf(one), this.file.textOf(field(one, 'value') ?? one)]));
    if (given.at(-1)?.type === 'true' && ENDS_WITH_INPLACE.test(api)) keywords.set('inplace', 'True');
    this.uses.push({ ...this.file.place(node), api, uncertain, keywords });
  }

  private count(node: Node, meaning: Meaning | undefined, call?: Node): string | undefined {
    const api = meaning?.kind === 'api' ? canonical(meaning.name) : undefined;
    if (api && !isNamespace(api) && !api.includes('.__')) this.note(node, api, false, call);
    return api;
  }

  /** What an expression means. Its parts are counted, but a dotted name is left to the caller. */
  private resolve(node: Node, names: Names): Meaning | undefined {
    const [first, second] = node.children;
    if (node.name) {
      const meaning = names.get(node.name);
      if (meaning) this.idleAliases.delete(meaning);
      return meaning;
    }
    if (node.type === 'attribute' && first && second) return this.member(this.resolve(first, names), second);
    if (node.type === 'call' && first) return this.call(node, unwrapped(first), names);
    if (node.type === 'type' && first) return this.visit(first, names);
    const parts = node.children.map((child) => this.visit(child, names));
    if (LITERAL.test(node.type)) return OTHER;
    if (node.type === 'parenthesized_expression') return parts[0]?.kind === 'api' ? undefined : parts[0];
    const keepsTensor = node.type === 'subscript' ? parts.slice(0, 1) : node.type === 'binary_operator' ? parts : [];
    return keepsTensor.find((part) => part?.kind === 'instance' && part.type === 'torch.Tensor');
  }

  private member(owner: Meaning | undefined, name: Node): Meaning | undefined {
    if (owner?.kind === 'api' || owner?.kind === 'library')
      return { kind: owner.kind, name: `${owner.name}.${name.name}` };
    if (owner?.kind === 'module') return this.modules.memberOf(owner.module, name.name);
    if (owner?.kind !== 'instance') return owner === OTHER ? OTHER : undefined;
    const property = `${owner.type}.${name.name}`;
    if (isListed(property)) this.note(name, property, false);
    return owner.members?.get(name.name);
  }

  private call(node: Node, callee: Node, names: Names): Meaning | undefined {
    const [object, method] = callee.type === 'attribute' ? callee.children : [];
    const owner = object && this.resolve(object, names);
    this.visit(field(node, 'arguments'), names);
    if (!method) return this.result(node, callee, this.resolve(callee, names));
    if (owner?.kind === 'instance') {
      if (owner.members?.has(method.name)) return this.result(node, callee, owner.members.get(method.name), owner);
      const api = owner.type && methodOf(owner.type, method.name);
      if (api) this.note(method, api, false, node);
      return returnedBy(api, owner);
    }
    if (owner) return this.result(node, callee, this.member(owner, method));
    const likely = this.guessesMethods && likelyMethod(method.name);
    if (likely) this.note(method, likely, true, node);
    return undefined;
  }

  /** Counts a call whose callee means `target`, and gives the meaning of its result. */
  private result(call: Node, callee: Node, target: Meaning | undefined, owner?: Meaning): Meaning | undefined {
    if (target?.kind === 'class') return { ...target, kind: 'instance' };
    if (target?.kind === 'library') return void this.note(callee, target.name, false);
    if (target !== OTHER) return returnedBy(this.count(callee, target, call), owner);
    // A function of another library, such as `tqdm`, may hand on the framework's values.
    return /^(np|numpy|os|re|math|json|pd|cv2)\./.test(this.file.textOf(callee)) ? OTHER : undefined;
  }

  private bind(target: Node | undefined, meaning: Meaning | undefined, names: Names): void {
    if (!target) return;
    const [object, attribute] = target.children;
    if (target.name) names.set(target.name, meaning);
    else if (target.type === 'attribute' && object && attribute) {
      const owner = this.resolve(object, names);
      // An API kept in an attribute has been counted where it was put there.
      if (owner?.kind === 'instance') owner.members?.set(attribute.name, meaning?.kind === 'api' ? undefined : meaning);
      else this.count(target, this.member(owner, attribute));
    } else if (target.type === 'subscript') this.visit(target, names);
    else for (const part of target.children) this.bind(part, undefined, names);
  }

  private assign(node: Node, names: Names): Meaning | undefined {
    const [left, right] = [field(node, 'left'), field(node, 'right')];
    const declared = this.annotated(node, names);
    const isAlias = left?.name && !names.isClassBody && /^(identifier|attribute)$/.test(right?.type ?? '');
    let meaning = right && (isAlias ? this.resolve(right, names) : this.visit(right, names));
    if (right && isAlias && meaning?.kind === 'api') this.idleAliases.set((meaning = { ...meaning }), right);
    this.bind(left, meaning ?? declared, names);
    return meaning;
  }

  private annotated(node: Node, names: Names): Meaning | undefined {
    const meaning = this.visit(field(node, 'type'), names);
    const type = meaning?.kind === 'api' && resultType(canonical(meaning.name));
    return meaning?.kind === 'class' ? { ...meaning, kind: 'instance' } : type ? { kind: 'instance', type } : undefined;
  }

  private defineFunction(node: Node, names: Names): void {
    const locals = new Names(names);
    for (const { name } of findAll(node, (inner) => inner.name !== '' && isTarget(inner))) {
      // A name that is assigned later must not be taken for the global. One that stays an import is left alone.
      if (locals.get(name)?.kind !== 'api') locals.set(name, undefined);
    }
    for (const [i, parameter] of (field(node, 'parameters')?.children ?? []).entries()) {
      this.visit(field(parameter, 'value'), names);
      const [name] = findAll(parameter, (inner) => inner.name !== '');
      const declared = this.annotated(parameter, names);
      if (name) locals.set(name.name, i === 0 && name.name === 'self' ? names.self : declared);
    }
    this.visit(field(node, 'return_type'), names);
    names.set(nameOf(node), undefined);
    this.bodies.push(() => this.visit(field(node, 'body'), locals));
  }

  private defineClass(node: Node, names: Names): void {
    const bases = field(node, 'superclasses')?.children.map((base) => this.visit(base, names)) ?? [];
    for (const [i, base] of bases.entries())
      if (base?.kind === 'library') this.note(field(node, 'superclasses')!.children[i]!, base.name, false);
    const types = bases.map((base) =>
      base?.kind === 'api' ? resultType(canonical(base.name)) : base?.kind === 'class' && base.type,
    );
    const members = new Map(bases.flatMap((base) => (base?.kind === 'class' ? [...(base.members ?? [])] : [])));
    const type = types.find((candidate) => candidate) || undefined;
    const body = new Names(names, { kind: 'instance', type, members });
    this.visit(field(node, 'body'), body);
    for (const name of body.variables.keys()) members.set(name, undefined);
    for (const [name, stores] of attributeStores(node)) {
      if (stores.some((store) => store.children[0]?.name === 'self')) members.set(name, undefined);
    }
    names.set(nameOf(node), { kind: 'class', type, members });
  }

  private importInto(node: Node, names: Names): void {
    for (const { name, module, member } of importsIn(this.file, node)) {
      if (name === '*') names.globals().wildcards.push((wanted) => this.modules.starred(module, wanted, this.file));
      else names.set(name, this.modules.imported(module, member, this.file));
    }
  }

  /** `except ImportError: torch = None` leaves the import in force. */
  private visitHandler(node: Node, names: Names): void {
    const inner = new Names(names);
    for (const child of node.children) this.visit(child, inner);
    for (const [name, meaning] of inner.variables) if (!names.get(name)) names.set(name, meaning);
  }

  /** Counts everything in a statement or expression, and returns its meaning. */
  private visit(node: Node | undefined, names: Names): Meaning | undefined {
    if (!node) return undefined;
    switch (node.type) {
      case 'import_statement':
      case 'import_from_statement':
        return void this.importInto(node, names);
      case 'function_definition':
      case 'lambda':
        return void this.defineFunction(node, names);
      case 'class_definition':
        return void this.defineClass(node, names);
      case 'assignment':
        return this.assign(node, names);
      case 'keyword_argument':
        return void this.visit(field(node, 'value'), names);
      case 'as_pattern':
        this.bind(node.children[1]?.children[0], this.visit(node.children[0], names), names);
        return undefined;
      case 'except_clause':
        return void this.visitHandler(node, names);
      case 'for_statement':
      case 'for_in_clause':
        for (const source of fields(node, 'right')) this.visit(source, names);
        this.bind(field(node, 'left'), undefined, names);
        for (const part of ['body', 'alternative']) this.visit(field(node, part), names);
        return undefined;
      case 'list_comprehension':
      case 'set_comprehension':
      case 'dictionary_comprehension':
      case 'generator_expression': {
        const inner = new Names(names);
        for (const part of [...node.children.slice(1), node.children[0]]) this.visit(part, inner);
        return OTHER;
      }
      default: {
        const meaning = this.resolve(node, names);
        if (node.type !== 'type') this.count(node, meaning);
        return meaning;
      }
    }
  }
}
