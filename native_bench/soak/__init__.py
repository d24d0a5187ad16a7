"""A real sidecar under mixed traffic and faults, with every answer checked.

A warm-up fills the probe cache and the trace. Then come the mix of every RPC and the gateway, a rest in which a last
valid edit must come into force, and SIGTERM with calls of every kind in flight. These must hold:

- Each call ends within 60 s with the one status that its request calls for, and each Review event is the one owed.
- When the model or a site fails, the verdict says so and follows the `on_failure` of its revision. A busy machine may
  make a good one time out, which is no breach if the verdict says so.
- Each call's texts hold a unique marker, and no answer, prompt, trace or log record holds another call's.
- Each generation of the folder bans its own words and names its own model, so an answer's findings must match the
  files of its `config_revision`. That is never a broken one, nor older than one seen before the call began.
- The gateway gives exactly the sentences or the error that its upstream's drafts call for, and a whole reply falls
  back just when the judge's answer says so. A caller that leaves has its upstream call cancelled.
- Leaving out the first third, the median resident size of the last quarter is at most 10 MB over that of the first.
- At rest no call or connection is open, and no more descriptors than after the warm-up.
- The log has no traceback, and no error but those of the broken edits.
- At SIGTERM, calls that wait on the model get their answer, idle streams get UNAVAILABLE, and the exit status is 0.

A run also fails if some kind of call never took place. tests/test_soak_checks.py shows that the checks can fail.
"""
