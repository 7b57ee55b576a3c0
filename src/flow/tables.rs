/// The sources, sinks and sanitisers that a project adds: the `[flow]` table of its settings.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectTables {}
