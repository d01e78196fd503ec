package store

import (
	"database/sql"
	"encoding/json"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/planfile"
)

// storedPlan is the columns that hold a plan.
type storedPlan struct {
	format  int
	body    string
	request sql.NullString
}

func (s *storedPlan) encode(plan *plan.Plan) error {
	format, body, err := planfile.Marshal(plan)
	s.format = format
	s.body = string(body)
	if err != nil || plan.Request == nil {
		return err
	}
	request, err := json.Marshal(plan.Request)
	s.request = sql.NullString{String: string(request), Valid: true}
	return err
}

func (s *storedPlan) decode(digest string) (*plan.Plan, error) {
	plan, err := planfile.Unmarshal(s.format, []byte(s.body), digest)
	if err != nil || !s.request.Valid {
		return plan, err
	}
	return plan, json.Unmarshal([]byte(s.request.String), &plan.Request)
}

func encodeMessage(message core.Message) string {
	if message.IsZero() {
		return ""
	}
	encoded, _ := message.MarshalJSON() // a code and its values always encode
	return string(encoded)
}

func decodeMessage(encoded string) (message core.Message, err error) {
	if encoded != "" {
		err = message.UnmarshalJSON([]byte(encoded))
	}
	return message, err
}
