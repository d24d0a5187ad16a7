# The configuration folder: one key for each file. To use a folder of your own instead:
#   kubectl create configmap replycheck --from-file=config/ --dry-run=client -o yaml > configmap.yaml
# A key has only ASCII letters, digits, "-", "_" and ".". Past 256 KiB it needs `kubectl apply --server-side`, and it
# holds at most 1 MiB. `replycheck config check config/` notes each of these.
apiVersion: v1
kind: ConfigMap
metadata:
  name: replycheck
data:
  settings.toml: |
    max_validation_passes = 2

    [codes]
    AI_ADMIT = "critical"

    # To use the judge, name an OpenAI-compatible endpoint and a model:
    # [llm]
    # base_url = "https://llm.example.com/v1"
    # model = "my-model"
  nora.persona.toml: |
    description = "Nora, 34, is the receptionist of a hair salon in Leeds. Warm and brief."
    language = "en"
    emoji = { per_message = 1 }
    length = { max_words = 40 }
  house.banwords.txt: |
    promo
    lifetime guarantee
