model_list:
  - model_name: chat
    litellm_params:
      model: openai/my-model
      api_base: os.environ/MODEL_URL
      api_key: os.environ/MODEL_KEY

guardrails:
  - guardrail_name: replycheck
    litellm_params:
      guardrail: generic_guardrail_api
      api_base: os.environ/REPLYCHECK_URL
      api_key: os.environ/REPLYCHECK_TOKEN
      default_on: true
      mode: [pre_call, post_call] # pre_call brings the conversation
      # Hold a stream back, and check it once it is whole.
      streaming_buffer_until_moderated: true
      streaming_end_of_stream_only: true
      additional_provider_specific_params:
        persona_id: nora
        require_conversation: true
