package toolrun

import (
	"encoding/json"
	"os"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// habits is what earlier runs have learnt of the tools that use a mirror. Losing it costs only time.
type habits struct {
	mu sync.Mutex
	// file is where they are kept; it is "" until they are read.
	file   string
	byStep map[string]habit
	// newCaches is set when a step has named a cache since the last sync.
	newCaches bool
}

type habit struct {
	// Writes says that the tool wrote in the mirror when it was last watched.
	Writes bool     `json:"writes,omitempty"`
	Caches []string `json:"caches,omitempty"`
}

// introduce notes a step's caches, so that they outlast even the runs that it has no part in. It
// reports whether the step is known to write.
func (h *habits) introduce(home *mirror.Home, step Step) (writes bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file == "" {
		h.read(home.State("habits-1.json"))
	}
	known := h.byStep[step.Name]
	if !slices.Equal(known.Caches, step.Caches) {
		known.Caches = step.Caches
		h.newCaches = true
		h.save(step.Name, known)
	}
	return known.Writes
}

func (h *habits) noteWrites(name string, writes bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.byStep[name]
	if known.Writes != writes {
		known.Writes = writes
		h.save(name, known)
	}
}

func (h *habits) hasNewCaches() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.newCaches
}

// takeCaches lists the caches of all tools, for a sync.
func (h *habits) takeCaches() (caches []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.newCaches = false
	for _, known := range h.byStep {
		caches = append(caches, known.Caches...)
	}
	slices.Sort(caches)
	return caches
}

func (h *habits) read(file string) {
	h.file = file
	data, _ := os.ReadFile(file)
	if err := json.Unmarshal(data, &h.byStep); err != nil || h.byStep == nil {
		h.byStep = map[string]habit{}
	}
}

func (h *habits) save(name string, known habit) {
	h.byStep[name] = known
	if data, err := json.Marshal(h.byStep); err == nil {
		_ = store.WriteScratch(h.file, data)
	}
}
