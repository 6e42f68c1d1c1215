import type * as Codex from './protocol.generated.js';

/** What the host asks of the app-server: the parameters and the result of each method. */
export interface Requests {
  initialize: [Codex.InitializeParams, unknown];
  'thread/start': [Codex.ThreadStartParams, Codex.ThreadStartResponse];
  'thread/resume': [Codex.ThreadResumeParams, Codex.ThreadStartResponse];
  'thread/inject_items': [Codex.ThreadInjectItemsParams, unknown];
  'thread/backgroundTerminals/list': [
    Codex.ThreadBackgroundTerminalsListParams,
    Codex.ThreadBackgroundTerminalsListResponse,
  ];
  'thread/backgroundTerminals/terminate': [Codex.ThreadBackgroundTerminalsTerminateParams, unknown];
  'turn/start': [Codex.TurnStartParams, unknown];
  'turn/interrupt': [Codex.TurnInterruptParams, unknown];
}

export type ServerRequest = { id: Codex.RequestId } & (
  | { method: 'item/commandExecution/requestApproval'; params: Codex.CommandExecutionRequestApprovalParams }
  | { method: 'item/fileChange/requestApproval'; params: Codex.FileChangeRequestApprovalParams }
  | { method: 'item/tool/call'; params: Codex.DynamicToolCallParams }
);

export type Notification =
  | { method: 'turn/started'; params: Codex.TurnStartedNotification }
  | { method: 'turn/completed'; params: Codex.TurnCompletedNotification }
  | { method: 'item/started'; params: Codex.ItemStartedNotification }
  | { method: 'item/completed'; params: Codex.ItemCompletedNotification }
  | { method: 'item/agentMessage/delta'; params: Codex.AgentMessageDeltaNotification }
  | { method: 'item/reasoning/summaryTextDelta'; params: Codex.ReasoningSummaryTextDeltaNotification }
  | { method: 'item/reasoning/textDelta'; params: Codex.ReasoningTextDeltaNotification };

export type Message = ServerRequest | Notification | { id: Codex.RequestId; result?: unknown; error?: Error };
