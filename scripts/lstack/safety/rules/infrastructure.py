"""Rules for containers, clusters, clouds and packages."""

from __future__ import annotations

import re

from lstack.safety.rules.rule import ASK, RISKY, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.safety.places import Site
    from lstack.safety.shell.values import Call

_DOCKER = "docker|podman|nerdctl"
_KUBECTL = "kubectl|oc|k"
_TERRAFORM = "terraform|tofu|terragrunt"


def _names_production(call: Call, _site: Site) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(?<!non-)(?<!pre-)(?:prod|production|prd)(?![a-z])", " ".join(call.args)))


RULES = (
    Rule("delete-volume", ASK,
         f"{_DOCKER} volume rm|remove|prune, {_DOCKER} system prune --volumes, podman system reset, {_DOCKER} compose down|rm -v|--volumes"
         ", docker-compose|podman-compose down|rm -v|--volumes, supabase stop --no-backup",
         reason="it deletes volumes and the data in them", safer="Leave the volumes, or back them up.",
         stops=("docker volume rm db", "docker compose -f a.yml down -v", "docker system prune --volumes"), passes=("docker compose down", "docker volume ls")),
    Rule("docker-prune", RISKY,
         f"{_DOCKER} system|image|container|network|builder|buildx prune, {_DOCKER} rm|rmi -f|--force, {_DOCKER} container|image|pod rm|remove -f|--force"
         f", {_DOCKER} compose rm -f|--force, docker-compose rm -f|--force, {_DOCKER} compose down --rmi, docker-compose down --rmi, docker stack rm, crictl rmi --prune",
         reason="it removes containers or images, other projects' too", safer="Stop and remove the one that you mean.",
         stops=("docker system prune -af", "docker rm -f $(docker ps -aq)"), passes=("docker run --rm -v a:b img", "docker rm old")),
    Rule("delete-cluster-data", ASK,
         f"{_KUBECTL} delete ns|namespace*|ns/*|pv|pvc|pv/*|pvc/*|persistentvolume*|crd*|customresourcedefinition*"
         ", eksctl|kops delete, kind|k3d|minikube ... delete, kubeadm reset",
         reason="it deletes a cluster, a namespace or a volume, with its data", safer="Delete the one workload.",
         stops=("kubectl delete namespace staging", "kubectl -n x delete pvc data", "kind delete cluster")),
    Rule("delete-cluster-volumes", ASK, f"{_KUBECTL} delete", when=lambda call, _: any({"pv", "pvc"} & set(arg.split(",")) for arg in call.args),
         reason="it deletes volumes, with their data", safer="Leave pv and pvc out.", stops=("kubectl delete all,pvc --all",)),
    Rule("delete-workload", RISKY,
         f"{_KUBECTL} delete|drain, {_KUBECTL} replace --force, helm uninstall|delete|del|un, helmfile destroy|delete, argocd app delete, flux uninstall|delete, skaffold delete, nomad ... stop -purge",
         reason="it removes things from a cluster", safer="Try it with --dry-run first.",
         stops=("kubectl -n pay delete deploy api", "helm uninstall api"), passes=("kubectl auth can-i delete pods", "kubectl delete -f x --dry-run=client")),
    Rule("change-production", RISKY, f"{_KUBECTL} apply|replace", when=_names_production,
         reason="it changes production", safer="Look at `kubectl diff` first.",
         stops=("kubectl --context prod-eu apply -f k8s/",), passes=("kubectl apply -f product.yaml", "kubectl get pods -n prod")),
    Rule("destroy-infrastructure", ASK,
         f"{_TERRAFORM} destroy|destroy-all, {_TERRAFORM} apply -destroy|--destroy, terragrunt run-all|run destroy, terragrunt run-all|run apply -destroy, {_TERRAFORM} workspace delete, {_TERRAFORM} state rm"
         ", pulumi destroy|down, pulumi stack rm, cdk|aws-cdk|cdktf|vagrant destroy, serverless|sls|sst remove, sam|amplify delete, azd down, copilot * delete, eb terminate",
         reason="it destroys infrastructure", safer="Show the plan to the user first.",
         stops=("terraform -chdir=infra destroy", "tofu apply -destroy", "npx cdk@2 destroy"), passes=("terraform plan -destroy", "terraform destroy -help")),
    Rule("cloud-delete", ASK,
         "aws * delete-*|terminate-*|batch-delete-*|purge-*|schedule-key-deletion|deregister-image, aws s3 rm|rb, aws s3 sync --delete"
         ", gcloud|az|doctl|hcloud|oci|scw|linode-cli|openstack|ibmcloud|pscale|neonctl|vultr-cli|databricks|confluent ... delete|delete-batch|terminate|purge"
         ", gcloud storage rm, gsutil rm|rb, gsutil rsync -d, bq rm, azcopy rm|remove, s3cmd del|rm|rb, mc rm|rb -r|--recursive|--force, rclone purge|delete|sync !-n"
         ", heroku apps:destroy|destroy|pg:reset|addons:destroy, fly|flyctl|turso ... destroy, fly|flyctl apps|volumes delete, vercel rm|remove, vercel project rm|remove, netlify sites:delete"
         ", firebase firestore:delete|database:remove|functions:delete, wrangler ... delete, supabase projects delete, railway delete|down, gh repo|release delete, glab repo delete",
         reason="it deletes something in the cloud", safer="Name it to the user and let them confirm.",
         stops=("aws --profile p s3 rm s3://b --recursive", "gcloud sql instances delete db", "az group delete -n rg", "gh repo delete a/b"),
         passes=("aws s3 rm s3://b/x --dryrun", "aws s3 ls", "gcloud compute instances list --filter='name~delete'")),
    Rule("uninstall", RISKY,
         "npm|pnpm|bun uninstall|remove|rm|un|r, yarn remove, yarn global remove, deno remove|uninstall, pip* uninstall, pipx uninstall|uninstall-all, uv remove, uv pip|tool|python uninstall"
         ", poetry|pdm|rye|pixi|bundle|composer|luarocks|nuget remove, composer global remove, pipenv|gem|rustup|pyenv|rbenv|nvm|asdf|mise|winget|choco|scoop|port uninstall"
         ", conda|mamba|micromamba remove|uninstall, conda|mamba|micromamba env remove, cargo remove|rm|uninstall, rustup toolchain uninstall|remove, dotnet remove ... package, dotnet package remove, dotnet tool uninstall"
         ", dart|flutter pub remove, brew uninstall|remove|rm|autoremove, apt|apt-get|aptitude remove|purge|autoremove !-s, dpkg -r|-P|--remove|--purge"
         ", dnf|yum|zypper|snap remove|erase|rm|autoremove, flatpak uninstall, apk del, pacman|yay -R, rpm -e|--erase, go get ... *@none",
         reason="it removes a dependency", safer="Check first that nothing uses it.",
         stops=("npm rm left-pad", "python -m pip uninstall -y numpy", "pip3.12 uninstall x", "pnpm --filter web remove x", "sudo apt-get -y purge nginx"),
         passes=("npm run remove", "npm install rm", "apt-get -s remove x")),
)  # fmt: skip
