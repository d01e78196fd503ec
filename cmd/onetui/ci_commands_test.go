package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

// These commands of the scenarios run a job of the CI files in the folder repo, as GitHub's and GitLab's runners do.
// Each takes the job, and "passes" or "fails". What the job posts as a comment goes into the file posted.md.

// ciJob is the commands of one job, each in a shell of its own.
type ciJob struct {
	ts        *testscript.TestScript
	env       map[string]string
	hasFailed bool
}

func newCIJob(ts *testscript.TestScript, file string, into any) *ciJob {
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile("repo/"+file)), into))
	// The job must find the server and its credentials by itself.
	return &ciJob{ts: ts, env: map[string]string{"ONE_AUTH": "", "ONEPLAN_SERVER": "", "ONE_XMLRPC": ""}}
}

func (j *ciJob) run(script string, env map[string]string) {
	var args []string
	for _, variables := range []map[string]string{j.env, env} {
		for name, text := range variables {
			args = append(args, name+"="+text)
		}
	}
	const gh = `gh() { test "$1 $2 $3 $4" = "pr comment $LINK --body-file" && cp "$5" "$WORK/posted.md"; }`
	err := j.ts.Exec("env", append(args, "sh", "-ec", gh+"\ncd repo\n"+script)...)
	j.hasFailed = j.hasFailed || err != nil
	for _, stream := range []string{"stdout", "stderr"} {
		j.ts.Check(os.WriteFile(j.ts.MkAbs("job.log"), []byte(j.ts.ReadFile("job.log")+j.ts.ReadFile(stream)), 0o600))
	}
}

func githubJob(ts *testscript.TestScript, _ *world, args []string) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct {
			Steps []struct {
				Run, If string
				Env     map[string]string
			}
		}
	}
	job := newCIJob(ts, ".github/workflows/oneplan.yml", &workflow)
	contexts := map[string]string{
		"vars.ONEPLAN_SERVER":                ts.Getenv("ONEPLAN_SERVER"),
		"secrets.ONEPLAN_CREDENTIALS":        strings.TrimSpace(ts.ReadFile(ts.Getenv("ANN_AUTH"))),
		"github.event.pull_request.html_url": "https://github.example.org/cloud/pull/7",
		"github.token":                       "token",
	}
	filled := func(env map[string]string) map[string]string {
		for name, text := range env {
			env[name] = contexts[regexp.MustCompile(`^\$\{\{ (.*) \}\}$`).ReplaceAllString(text, "$1")]
			expect(ts, name+" is empty", env[name] == "", false)
		}
		return env
	}
	maps.Copy(job.env, filled(workflow.Env))
	maps.Copy(job.env, map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": ts.MkAbs("repo"),
		"RUNNER_TEMP": ts.MkAbs("."), "GITHUB_ENV": ts.MkAbs("github.env"),
	})
	ts.Check(os.WriteFile(ts.MkAbs("github.env"), nil, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("job.log"), nil, 0o600))
	for _, step := range workflow.Jobs[args[0]].Steps {
		if step.Run != "" && (!job.hasFailed || step.If == "${{ !cancelled() }}") {
			job.run(step.Run, filled(step.Env))
		}
		for line := range strings.Lines(ts.ReadFile("github.env")) {
			name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
			job.env[name] = text
		}
	}
	expect(ts, "the job fails", job.hasFailed, args[1] == "fails")
}

func gitlabJob(ts *testscript.TestScript, _ *world, args []string) {
	type definition struct {
		Script []string
		After  []string `yaml:"after_script"`
	}
	var pipeline struct {
		Variables   map[string]string
		Plan, Apply definition
	}
	job := newCIJob(ts, ".gitlab-ci.yml", &pipeline)
	gitlab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isProper := r.URL.Path == "/projects/3/merge_requests/8/notes" && r.Header.Get("PRIVATE-TOKEN") == "token"
		if !isProper || os.WriteFile(ts.MkAbs("posted.md"), []byte(r.PostFormValue("body")), 0o600) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	defer gitlab.Close()
	maps.Copy(job.env, map[string]string{
		"ONEPLAN_SERVER": ts.Getenv("ONEPLAN_SERVER"), "ONE_AUTH": ts.Getenv("ANN_AUTH"), "COMMENT_TOKEN": "token",
		"CI_API_V4_URL": gitlab.URL, "CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "8",
		"CI_MERGE_REQUEST_PROJECT_URL": "https://gitlab.example.org/cloud",
	})
	for name, text := range pipeline.Variables {
		job.env[name] = os.Expand(text, func(name string) string { return job.env[name] })
	}
	ts.Check(os.WriteFile(ts.MkAbs("job.log"), nil, 0o600))
	own := map[string]definition{"plan": pipeline.Plan, "apply": pipeline.Apply}[args[0]]
	job.run(strings.Join(own.Script, "\n"), nil)
	job.run(strings.Join(own.After, "\n"), nil)
	expect(ts, "the job fails", job.hasFailed, args[1] == "fails")
}
