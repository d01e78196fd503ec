package history

import (
	"oneplan/core"
	"oneplan/core/secret"
)

// MaskSecrets is Plan.MaskSecrets for a stored run, whose messages can quote values too.
func (r *Run) MaskSecrets(keys secret.Keys) {
	r.Plan.MaskSecrets(keys)
	known := core.Scrubber(r.Plan.Secrets())
	scrub := core.MessageScrubber(known, keys)
	r.Message = known.Replace(r.Message)
	scrubbed := func(result StepResult) StepResult {
		if result.Status != StepSucceeded || !result.Warning.IsZero() {
			result.Message = result.Message.Scrubbed(scrub)
			result.Warning = result.Warning.Scrubbed(scrub)
		}
		return result
	}
	for id, result := range r.Results {
		r.Results[id] = scrubbed(result)
	}
	for _, attempt := range r.Attempts {
		for id, result := range attempt.Results {
			attempt.Results[id] = scrubbed(result)
		}
	}
}
