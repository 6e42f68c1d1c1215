/** One server-sent event. */
export function sse(name: string | undefined, data: string): string {
  return `${name === undefined ? '' : `event: ${name}\n`}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** An event that is named after its `type`. */
export function typedEvent(event: { type: string }): string {
  return sse(event.type, JSON.stringify(event));
}
