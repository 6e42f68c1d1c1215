// The part of `claude -p`'s stream-json output that the driver reads.

export interface ToolUse {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export type Block =
  | { type: 'text'; text: string }
  | ({ type: 'tool_use' } & ToolUse)
  | { type: 'tool_result'; tool_use_id: string; content?: string | Block[]; is_error?: boolean };

export type StreamEvent =
  | { type: 'message_start' | 'content_block_stop' }
  | { type: 'content_block_delta'; delta: { text?: string; thinking?: string } };

export type ControlRequest =
  | { subtype: 'hook_callback' }
  | { subtype: 'can_use_tool'; tool_name: string; tool_use_id: string; input: ToolUse['input'] };

export interface Result {
  type: 'result';
  is_error: boolean;
  result?: string;
  errors?: string[];
}

export type Message =
  | { type: 'system'; permissionMode?: string }
  | { type: 'stream_event'; event: StreamEvent }
  | { type: 'assistant' | 'user'; message: { content: string | Block[] } }
  | { type: 'control_request'; request_id: string; request: ControlRequest }
  | { type: 'control_response'; response: { request_id: string; response?: unknown; error?: string } }
  | Result;
