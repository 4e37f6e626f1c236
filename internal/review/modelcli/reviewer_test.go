package modelcli

import "testing"

func TestGeminiMayNotSwapTheModel(t *testing.T) {
	for used, swapped := range map[string]bool{
		"gemini-2.5-flash": false, "gemini-2.5-flash-001": false, "gemini-2.5-flash-lite": true, "gemini-2.5-pro": true,
	} {
		_, err := geminiAnswer([]byte(`{"response": "{}", "stats": {"models": {"`+used+`": {}}}}`), "gemini-2.5-flash")
		if (err != nil) != swapped {
			t.Errorf("%s answered: error %v", used, err)
		}
	}
}
