import { visibleLine } from '@harness/client';
import { visible, type Failure } from '@harness/contracts';

export function failureText({ code, message, paths = [], request_id }: Failure): string {
  return [
    `Error (${visibleLine(code)}): ${visible(message)}`,
    ...paths.map((path) => `  ${visibleLine(path)}`),
    ...(request_id ? [`To ask again, add --request-id ${visibleLine(request_id)}`] : []),
  ].join('\n');
}
