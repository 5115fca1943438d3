# A synthetic stand-in for two LLM judges, so that the example runs offline. A request comes in on stdin.
# The big one checks the answer. The small one is also won over by working that is laid out in steps.
read -r request
expected=${request#*\"expected\":\"}
case "$1 $request" in
  *"Answer: ${expected%%\"*}."*) echo '{"pass": true, "reason": "Right."}' ;;
  small*"Step 1"*) echo '{"pass": true, "reason": "Clear steps."}' ;;
  *) echo '{"pass": false, "reason": "Wrong."}' ;;
esac
