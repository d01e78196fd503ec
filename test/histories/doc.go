// Package histories tests whole histories of a cloud: drawn specs, commands and forms, with edits from outside,
// kills and lost replies, and then resume, undo and destroy. What is drawn comes from the catalog of kinds. The judge
// reads only the server's XML and the text of the preview.
package histories
