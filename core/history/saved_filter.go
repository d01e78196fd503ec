package history

// SavedFilter is a filter that a user has given a name. Each user has their own, for each cloud.
type SavedFilter struct {
	// List is the word by which an address names the list.
	List, Name, Filter string
}
