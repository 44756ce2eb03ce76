pub fn replace_by_visits(
    _: &mut super::stepping::Walker<'_>,
    _: &super::machine::Machine<'_>,
    _: super::plan::Formula,
    _: &super::faults::Explainer<'_>,
    _: &crate::Options,
) -> crate::Result<()> {
    Err(crate::Error::input("a study without cycles is not supported yet"))
}
