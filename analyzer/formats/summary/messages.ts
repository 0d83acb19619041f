import protobuf from 'protobufjs';
import { once } from '../../common/collections';

/** An `int64` as the decoder gives it. */
export type Int64 = number | { toNumber(): number };

export const toNumber = (value: Int64): number => (typeof value === 'number' ? value : value.toNumber());

/** The field if the message has it. Reading an absent one gives its default, such as 0. */
export const given = <Message extends object, Key extends keyof Message>(
  message: Message | null,
  key: Key,
): Message[Key] | undefined => (message && Object.hasOwn(message, key) ? message[key] : undefined);

/** Gives a function that decodes one message of the schema, or throws an error whose message is the cause. */
export function decoder<Message>(schema: string, name: string): (bytes: Uint8Array) => Message {
  const type = once(() => protobuf.parse(`syntax = "proto2"; ${schema}`).root.lookupType(name));
  return (bytes) => {
    try {
      return type().decode(bytes) as Message;
    } catch (cause) {
      throw new Error('it cannot be decoded', { cause });
    }
  };
}
