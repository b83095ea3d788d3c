"""Who is asking and from where: what every door hands down to the layers below it."""

from __future__ import annotations

import os
from functools import cached_property

from lstack.core import clock, config, privacy
from lstack.core.errors import LstackError
from lstack.core.ospath import to_native
from lstack.core.project import Checkout, at_work
from lstack.store import projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.store import Store


class Scope:
    """Each part is worked out when first needed, so a hook pays only for what it uses."""

    def __init__(
        self,
        store: Store,
        folder: str,
        *,
        launch_folder: str | None = None,
        session: str = "",
        agent: str = "",
        turn: str = "",
    ) -> None:
        self.store = store
        self.folder = folder
        self.launch_folder = launch_folder
        self.session = session
        self.agent = agent
        self.turn = turn
        self.imported_at = 0  # the time of the record, while a transcript is imported

    def now(self) -> int:
        return self.imported_at or clock.now()

    @cached_property
    def is_off(self) -> bool:
        """Whether the user has asked that no text be kept or recalled here."""
        if os.environ.get("LSTACK_OFF", "") not in ("", "0"):
            return True
        return privacy.any_is_set() and any(
            map(privacy.is_off, filter(None, (self.session, self.checkout.path, self.project)))
        )

    def require_on(self) -> None:
        if self.is_off:
            raise LstackError("lstack is off here, so nothing is kept or recalled. The user can run `lstack on`.")

    @cached_property
    def checkout(self) -> Checkout:
        return at_work(self.folder, self.launch_folder)

    @cached_property
    def project(self) -> str:
        checkout = self.checkout
        if not checkout.repo and not self.launch_folder:
            checkout = Checkout(projects.enclosing_folder(self.store.db, checkout.root) or checkout.root)
        return projects.resolve(self.store, checkout)

    @cached_property
    def config(self) -> config.Config:
        file = config.load()
        return file.for_project(self.project, self.checkout.main_root) if file.projects else file.everywhere()

    def relative(self, path: str) -> str | None:
        """From the root of the project, or of the worktree that we are in. None for a path outside it."""
        if "\0" in path or len(path) > 1024:
            return None
        path = os.path.realpath(os.path.join(self.folder, to_native(path)))
        root = self.checkout.root + os.sep
        return path[len(root) :].replace(os.sep, "/") if path.startswith(root) else None
