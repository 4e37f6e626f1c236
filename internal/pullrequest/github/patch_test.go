package github

import "testing"

var twoHunks = ParsePatch(twoHunksText)

const twoHunksText = `@@ -2,5 +2,6 @@ func a() {
 two
+new
 three
-four
-five
+changed
+changed too
 six
@@ -20,3 +21,2 @@
 twenty
-gone
 last
\ No newline at end of file`

func TestCarry(t *testing.T) {
	for line, want := range map[int][2]int{1: {1, 1}, 2: {2, 2}, 3: {4, 4}, 4: {5, 6}, 5: {5, 6}, 6: {7, 7}, 10: {11, 11}, 21: {}, 22: {22, 22}, 30: {30, 30}} {
		if from, to := twoHunks.Carry(line); [2]int{from, to} != want {
			t.Errorf("line %d goes to %d-%d, want %v", line, from, to, want)
		}
	}
	if from, _ := ParsePatch("@@ -0,0 +1,2 @@\n+a\n+b").Carry(1); from != 3 {
		t.Errorf("below an insertion at the top, line 1 goes to %d", from)
	}
}

func TestClamp(t *testing.T) {
	for lines, want := range map[[2]int][2]int{{2, 7}: {2, 7}, {1, 3}: {2, 3}, {6, 22}: {6, 7}, {8, 20}: {}, {22, 99}: {22, 22}} {
		if from, to, _ := twoHunks.Clamp(lines[0], lines[1]); [2]int{from, to} != want {
			t.Errorf("%v is clamped to %d-%d, want %v", lines, from, to, want)
		}
	}
}

func TestFirstChange(t *testing.T) {
	for patch, want := range map[string]int{
		twoHunksText: 3, "@@ -1,3 +1,2 @@\n a\n-b\n c": 2, "@@ -1,2 +1 @@\n a\n-b": 1, "@@ -1 +0,0 @@\n-a": 0, "": 0,
	} {
		if line, ok := ParsePatch(patch).FirstChange(); line != want || ok != (want > 0) {
			t.Errorf("%q first changes line %d (%t), want %d", patch, line, ok, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(twoHunksText, uint16(4), uint16(9))
	f.Fuzz(func(t *testing.T, patch string, line, length uint16) {
		first, last := int(line), int(line)+int(length)
		if from, to := ParsePatch(patch).Carry(first); from > to {
			t.Errorf("carried to %d-%d", from, to)
		}
		if from, to, ok := ParsePatch(patch).Clamp(first, last); ok && (from < first || to > last || from > to) {
			t.Errorf("clamped to %d-%d", from, to)
		}
	})
}
