package history

// SavedFilter is a filter that a user has given a name. Each user has their own, for each cloud.
type SavedFilter struct {
	// List is the word by which an address names the list.
	List   string `json:"list,omitzero"`
	Name   string `json:"name,omitzero"`
	Filter string `json:"filter,omitzero"`
}
