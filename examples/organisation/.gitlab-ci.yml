# Plans each merge request. Once its plan is approved, start the job apply, and then merge.
# It needs a runner that has onetui and curl, and these variables:
#   ONEPLAN_SERVER   the server's address
#   ONE_AUTH         of the type File: user:password of an operator who is used for nothing else
#   COMMENT_TOKEN    a project access token that may comment

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

stages: [plan, apply]

variables:
  LINK: $CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID
  NOTES: $CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes

plan:
  stage: plan
  resource_group: oneplan-$CI_MERGE_REQUEST_IID
  script:
    - onetui plan cloud --submit --link "$LINK" --format markdown > comment.md
    - onetui fmt --check .
  after_script:
    - 'curl --fail --silent --show-error --output /dev/null --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@comment.md "$NOTES"'

apply:
  stage: apply
  when: manual
  allow_failure: false
  resource_group: oneplan-$CI_MERGE_REQUEST_IID
  script:
    - onetui apply --link "$LINK" --message "$LINK" --auto-approve --allow-delete
    - onetui drift cloud
