package dispatch

import "github.com/gatepost/gatepost/internal/diagnostic/evidence"

// The refusals. A code never changes. Those of a finding's fields are in package evidence.
const (
	invalidSession       evidence.Code = "events.invalid-session-id"
	unknownSession       evidence.Code = "events.unknown-session"
	alreadyStarted       evidence.Code = "events.session-already-started"
	unknownCausalSession evidence.Code = "events.unknown-causal-session"
	unknownCausalParent  evidence.Code = "events.unknown-causal-parent"
	parentNotRoot        evidence.Code = "events.cross-session-parent-not-root"
	invalidEvent         evidence.Code = "events.invalid-event"
	incompleteDispatch   evidence.Code = "events.incomplete-dispatch"
	ambiguousTask        evidence.Code = "events.ambiguous-task"

	notDispatched       evidence.Code = "judges.not-dispatched"
	alreadyReported     evidence.Code = "judges.already-reported"
	artifactInUse       evidence.Code = "judges.artifact-in-use"
	artifactMissing     evidence.Code = "judges.artifact-missing"
	artifactStale       evidence.Code = "judges.artifact-stale"
	artifactUnparseable evidence.Code = "judges.artifact-unparseable"
	artifactNotAList    evidence.Code = "judges.artifact-not-a-list"
	artifactNotDeclared evidence.Code = "judges.artifact-not-declared"
	artifactChanged     evidence.Code = "judges.artifact-changed"

	invalidResult evidence.Code = "results.invalid-result"
	ownedField    evidence.Code = "results.agent-wrote-owned-field"

	withoutFinder   evidence.Code = "findings.evidence-without-finder"
	carriesIdentity evidence.Code = "findings.evidence-carries-identity"

	malformedBrief     evidence.Code = "provenance.malformed-brief"
	duplicateFindingID evidence.Code = "provenance.duplicate-finding-id"
)
