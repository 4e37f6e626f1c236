package diagnostic

// These are the parts of SARIF 2.1.0 that are read. An index is a pointer where its default is -1.

type sarifLog struct {
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent   `json:"driver"`
		Extensions []sarifComponent `json:"extensions"`
	} `json:"tool"`
	Invocations []sarifInvocation        `json:"invocations"`
	Bases       map[string]sarifArtifact `json:"originalUriBaseIds"`
	Artifacts   []struct {
		Location sarifArtifact `json:"location"`
	} `json:"artifacts"`
	ColumnKind string `json:"columnKind"`
	// Results holds pointers because the decoder copies the list each time that it grows.
	Results []*sarifResult `json:"results"`

	unit            unit
	isSecretScanner bool
}

type sarifComponent struct {
	Name     string                  `json:"name"`
	GUID     string                  `json:"guid"`
	Rules    []sarifRule             `json:"rules"`
	Messages map[string]sarifMessage `json:"globalMessageStrings"`

	// byKey finds a rule by its id or its guid.
	byKey map[string]*sarifRule
}

type sarifRule struct {
	ID         string                  `json:"id"`
	GUID       string                  `json:"guid"`
	HelpURI    string                  `json:"helpUri"`
	Short      sarifMessage            `json:"shortDescription"`
	Messages   map[string]sarifMessage `json:"messageStrings"`
	Default    sarifConfiguration      `json:"defaultConfiguration"`
	Properties struct {
		Tags []string         `json:"tags"`
		Risk securitySeverity `json:"security-severity"`
	} `json:"properties"`
}

type sarifConfiguration struct {
	Level string `json:"level"`
}

type sarifInvocation struct {
	Successful *bool `json:"executionSuccessful"`
	Overrides  []struct {
		Descriptor    sarifReference     `json:"descriptor"`
		Configuration sarifConfiguration `json:"configuration"`
	} `json:"ruleConfigurationOverrides"`
	Execution     []sarifNotification `json:"toolExecutionNotifications"`
	Configuration []sarifNotification `json:"toolConfigurationNotifications"`
}

type sarifNotification struct {
	Level   string       `json:"level"`
	Message sarifMessage `json:"message"`
}

type sarifReference struct {
	ID        string `json:"id"`
	Index     *int   `json:"index"`
	GUID      string `json:"guid"`
	Component *struct {
		Name  string `json:"name"`
		Index *int   `json:"index"`
		GUID  string `json:"guid"`
	} `json:"toolComponent"`
}

type sarifMessage struct {
	Text      string   `json:"text"`
	Markdown  string   `json:"markdown"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type sarifResult struct {
	RuleID        string          `json:"ruleId"`
	RuleIndex     *int            `json:"ruleIndex"`
	Rule          *sarifReference `json:"rule"`
	Kind          string          `json:"kind"`
	Level         string          `json:"level"`
	BaselineState string          `json:"baselineState"`
	Message       sarifMessage    `json:"message"`
	Locations     []struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
	Partial      map[string]string `json:"partialFingerprints"`
	Suppressions []struct {
		Status        string `json:"status"`
		Justification string `json:"justification"`
	} `json:"suppressions"`
	Provenance struct {
		Invocation *int `json:"invocationIndex"`
	} `json:"provenance"`
	Fixes      []sarifFix `json:"fixes"`
	Properties struct {
		Risk securitySeverity `json:"security-severity"`
	} `json:"properties"`
}

type sarifArtifact struct {
	URI   string `json:"uri"`
	Base  string `json:"uriBaseId"`
	Index *int   `json:"index"`
}

type sarifRegion struct {
	StartLine   int  `json:"startLine"`
	StartColumn int  `json:"startColumn"`
	EndLine     int  `json:"endLine"`
	EndColumn   int  `json:"endColumn"`
	CharOffset  *int `json:"charOffset"`
	CharLength  int  `json:"charLength"`
	ByteOffset  *int `json:"byteOffset"`
	ByteLength  int  `json:"byteLength"`
}

type sarifFix struct {
	Changes []struct {
		Artifact     sarifArtifact `json:"artifactLocation"`
		Replacements []struct {
			Deleted  sarifRegion `json:"deletedRegion"`
			Inserted struct {
				Text   string `json:"text"`
				Binary string `json:"binary"`
			} `json:"insertedContent"`
		} `json:"replacements"`
	} `json:"artifactChanges"`
}

// item returns the element at an optional index, or nil.
func item[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}
