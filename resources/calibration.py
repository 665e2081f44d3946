"""The run config of a calibration."""

import dagster as dg

from ebench.run_config import AuthoringSettings, CalibrationSettings, CallSettings


class Calibrating(dg.ConfigurableResource, CalibrationSettings):  # type: ignore[type-arg]
    """The flags of `ebench calibrate`. What is left out comes from benchmark.yaml."""

    @property
    def authoring(self) -> AuthoringSettings:
        """How a model that fills the database may be called."""
        return AuthoringSettings(**self.part(CallSettings).given(), offline=bool(self.dry_run))
