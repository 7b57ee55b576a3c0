use super::Documents;

pub fn lower(text: &str) -> Documents {
    Documents::default()
}
