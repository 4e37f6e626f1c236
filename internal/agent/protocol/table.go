package protocol

// Replies that several agents share.
const (
	specificOutput = `{"hookSpecificOutput":{"hookEventName":$EVENT,`
	claudeDeny     = specificOutput + `"permissionDecision":"deny","permissionDecisionReason":$TEXT}}`
	claudeAsk      = specificOutput + `"permissionDecision":"ask","permissionDecisionReason":$TEXT}}`
	claudeContext  = specificOutput + `"additionalContext":$TEXT}}`
	decisionBlock  = `{"decision":"block","reason":$TEXT}`
	systemMessage  = `{"systemMessage":$TEXT}`
	geminiDeny     = `{"decision":"deny","reason":$TEXT}`
	cursorDeny     = `{"permission":"deny","user_message":$TEXT,"agent_message":$TEXT}`
	cursorAsk      = `{"permission":"ask","user_message":$TEXT,"agent_message":$TEXT}`
	cursorContext  = `{"additional_context":$TEXT}`
	copilotDeny    = `{"permissionDecision":"deny","permissionDecisionReason":$TEXT}`
	copilotAsk     = `{"permissionDecision":"ask","permissionDecisionReason":$TEXT}`
	copilotContext = `{"additionalContext":$TEXT}`
	eitherContext  = specificOutput + `"additionalContext":$TEXT},"additionalContext":$TEXT}`
)

// All lists the agents. Where the hooks of two fit a payload, the later has it: an agent that borrows
// event names stands below their owner.
var All = []Protocol{
	{
		Name: "Claude Code", Flag: "--claude", HasGitBash: true,
		Settings: Settings{
			File: ".claude/settings.json", Grouped: true, OffSwitch: "disableAllHooks",
			ShellEntry: `{"type":"command","command":$EITHER,"timeout":$SECONDS}`,
			Entry:      `{"type":"command","command":"gatepost-agent","timeout":$SECONDS}`,
		},
		Hooks: []Hook{
			{Kind: Shell, Event: "PreToolUse", Tools: "Bash|PowerShell", Replies: Replies{Block: claudeDeny, Ask: claudeAsk, Exit: ExitAlone}},
			{Kind: Edit, Event: "PostToolUse", Tools: "Edit|MultiEdit|Write", Replies: Replies{Block: decisionBlock, Tell: claudeContext, Exit: ExitAlone}},
			// Codex shares this event, and its older payloads have no Signature.
			{Kind: Edit, Event: "PostToolUse", Tools: "apply_patch", Replies: Replies{Block: decisionBlock, Tell: claudeContext, Exit: ExitAlone}},
			{Kind: Stop, Event: "Stop", Replies: Replies{Block: decisionBlock, Warn: systemMessage}},
			{Kind: Start, Event: "SessionStart", Replies: Replies{Tell: claudeContext, Warn: systemMessage}},
			{Kind: Prompt, Event: "UserPromptSubmit", Replies: Replies{Tell: claudeContext, Warn: systemMessage}},
			{Kind: Compact, Event: "PreCompact", Replies: Replies{Warn: systemMessage}},
		},
	},
	{
		// Codex takes "ask" for a failed hook, and runs the command.
		Name: "Codex", Flag: "--codex", Signature: "turn_id",
		Settings: Settings{
			File: ".codex/hooks.json", Grouped: true,
			ShellEntry: `{"type":"command","command":$SH,"commandWindows":$POWERSHELL,"timeout":$SECONDS}`,
			Entry:      `{"type":"command","command":"gatepost-agent","timeout":$SECONDS}`,
			Approval:   "Codex skips a new or changed hook until you approve it: run /hooks there",
		},
		Hooks: []Hook{
			{Kind: Shell, Event: "PreToolUse", Tools: "Bash", Borrowed: true, Replies: Replies{Block: claudeDeny, Exit: ExitAlone}},
			{Kind: Edit, Event: "PostToolUse", Tools: "apply_patch|Edit|Write", Borrowed: true, Replies: Replies{Block: decisionBlock, Tell: claudeContext, Exit: ExitAlone}},
			{Kind: Stop, Event: "Stop", Borrowed: true, Replies: Replies{Block: decisionBlock, Warn: systemMessage}},
			{Kind: Start, Event: "SessionStart", Borrowed: true, Replies: Replies{Tell: claudeContext, Warn: systemMessage}},
			{Kind: Prompt, Event: "UserPromptSubmit", Borrowed: true, Replies: Replies{Tell: claudeContext, Warn: systemMessage}},
			{Kind: Compact, Event: "PreCompact", Borrowed: true, Replies: Replies{Warn: systemMessage}},
		},
	},
	{
		Name: "Cursor", Flag: "--cursor",
		Settings: Settings{
			File: ".cursor/hooks.json", Versioned: true,
			ShellEntry: `{"command":"gatepost-agent","timeout":$SECONDS}`,
			Entry:      `{"command":"gatepost-agent","timeout":$SECONDS}`,
		},
		Hooks: []Hook{
			{Kind: Shell, Event: "beforeShellExecution", Replies: Replies{Block: cursorDeny, Ask: cursorAsk, Exit: ExitWithJSON}},
			// This is how Cursor calls Claude's hook. It does not enforce "ask" here.
			{Kind: Shell, Event: "preToolUse", Tools: "Shell", Replies: Replies{Block: cursorDeny, Exit: ExitWithJSON}},
			{Kind: Edit, Event: "postToolUse", Tools: "Write", Replies: Replies{Block: cursorContext, Tell: cursorContext}},
			{Kind: Edit, Event: "afterFileEdit"},
			{Kind: Stop, Event: "stop", Replies: Replies{Block: `{"followup_message":$TEXT}`}},
			{Kind: Start, Event: "sessionStart", Replies: Replies{Tell: cursorContext}},
			{Kind: Prompt, Event: "beforeSubmitPrompt"},
			{Kind: Compact, Event: "preCompact", Replies: Replies{Warn: `{"user_message":$TEXT}`}},
		},
	},
	{
		// Gemini takes the exit code of a missing binary for a denial, and a denial after an edit hides the tool's result.
		Name: "Gemini CLI", Flag: "--gemini", Signature: "timestamp",
		Settings: Settings{
			File: ".gemini/settings.json", Grouped: true,
			ShellEntry: `{"type":"command","command":$EITHER,"timeout":$MILLISECONDS}`,
			Entry:      `{"type":"command","command":"gatepost-agent; exit 0","timeout":$MILLISECONDS}`,
			Approval:   "Gemini CLI runs a repository's hooks only in a folder that you trust",
		},
		Hooks: []Hook{
			{Kind: Shell, Event: "BeforeTool", Tools: "run_shell_command", Replies: Replies{Block: geminiDeny, Exit: ExitWithJSON}},
			{Kind: Edit, Event: "AfterTool", Tools: "write_file|replace", Replies: Replies{Block: claudeContext, Tell: claudeContext}},
			{Kind: Stop, Event: "AfterAgent", Replies: Replies{Block: geminiDeny, Warn: systemMessage}},
			// Copilot's start under Claude's name looks the same, so the reply suits both.
			{Kind: Start, Event: "SessionStart", Borrowed: true, Replies: Replies{Tell: eitherContext, Warn: systemMessage}},
			{Kind: Prompt, Event: "BeforeAgent", Replies: Replies{Tell: claudeContext, Warn: systemMessage}},
			{Kind: Compact, Event: "PreCompress", Replies: Replies{Warn: systemMessage}},
		},
	},
	{
		Name: "Copilot", Flag: "--copilot", Signature: "timestamp",
		Settings: Settings{
			File: ".github/hooks/gatepost.json", Versioned: true,
			ShellEntry: `{"type":"command","bash":$SH,"powershell":$POWERSHELL,"timeoutSec":$SECONDS}`,
			Entry:      `{"type":"command","bash":"gatepost-agent; exit 0","powershell":"gatepost-agent; exit 0","timeoutSec":$SECONDS}`,
			Approval:   "Copilot runs a repository's hooks only in a folder that you trust",
		},
		Hooks: []Hook{
			{Kind: Edit, Event: "postToolUse", Field: "toolResult", Tools: "edit|create|apply_patch", Replies: Replies{Block: copilotContext, Tell: copilotContext}},
			{Kind: Shell, Event: "preToolUse", Field: "toolName", Tools: "bash|powershell", Replies: Replies{Block: copilotDeny, Ask: copilotAsk, Exit: ExitWithJSON}},
			{Kind: Stop, Event: "agentStop", Field: "stopReason", Replies: Replies{Block: decisionBlock}},
			{Kind: Start, Event: "sessionStart", Field: "source", Replies: Replies{Tell: copilotContext}},
			{Kind: Compact, Event: "preCompact", Field: "trigger"},
			{Kind: Prompt, Event: "userPromptSubmitted", Field: "prompt"},
			// Its CLI also runs Claude's hooks, with Claude's field names but its own replies.
			{Kind: Shell, Event: "PreToolUse", Tools: "Bash", Borrowed: true, Replies: Replies{Block: copilotDeny, Ask: copilotAsk, Exit: ExitWithJSON}},
			{Kind: Edit, Event: "PostToolUse", Tools: "Edit|Write|apply_patch", Borrowed: true, Replies: Replies{Block: copilotContext, Tell: copilotContext}},
			{Kind: Stop, Event: "Stop", Borrowed: true, Replies: Replies{Block: decisionBlock}},
		},
	},
}
