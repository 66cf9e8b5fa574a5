//! `rotom-build preview`.

mod pages;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::Format;
use super::output::{Outputs, Product};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::FilePath;
use crate::formats::text::{Glyphs, TextBox};
use crate::jobs::preview::{Failure, Shown, messages_of};
use crate::workspace::build::Disk;
use crate::workspace::model::{View, Workspace};
use crate::workspace::project::Project;
use pages::Pages;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A script in any language, or a text bank
    file: PathBuf,
    /// Draw the pages in the tree's font, and list only the messages that do not fit
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (project, path) = context.project_around(&arguments.file, None)?;
    let workspace = Workspace::new(project);
    let (view, console) = (workspace.view(), &context.console);
    let View { project, ref disk, .. } = view;
    console.report(&project.root, &project.warnings);
    let picture = arguments.png.as_deref().map(|png| Picture::plan(png, project, context));
    let picture = picture.transpose().map_err(|error| context.usage(error))?;
    let outputs = Outputs::new(project, Product::Picture, &[path]);
    arguments.png.as_deref().map(|png| outputs.named(png, context)).transpose()?;
    let fail = |problems: Vec<Diagnostic>| {
        console.report(&project.root, &Report::all(&problems, disk));
        Stop::Input
    };
    let (charmap, font) =
        (project.banks.charmap(disk).map_err(fail)?, project.banks.font(disk).map_err(|error| fail(error.into()))?);
    let dialog = TextBox { charmap: &charmap, font: &font, metrics: project.settings.text.metrics };
    let messages = messages_of(path, &view, &|reports| console.report(&project.root, reports));
    let messages = messages.map_err(|failure| match failure {
        Failure::WrongKind(error) => context.usage(error),
        Failure::Reported => Stop::Input,
    })?;
    let show = |path| console.show(&project.root, path);

    let mut overflowing = 0;
    for message in &messages {
        let pages = Pages::of(message, dialog);
        overflowing += usize::from(pages.overflows());
        if console.format == Format::Json {
            console.json(&pages.json(&show));
        } else if pages.overflows() || picture.is_none() && !console.is_quiet {
            console.print(&pages.listing(&show));
        }
    }
    let mut summary = counted(messages.len(), "message");
    if overflowing > 0 {
        summary += &format!(", {overflowing} cut off");
    }
    if let Some(picture) = picture {
        let bytes = picture.draw(&messages, dialog, disk).map_err(|error| fail(error.into()))?;
        context.wrote(project, outputs.write(picture.output, &bytes))?;
        summary += &format!(", drawn in {}", console.show(&project.root, picture.output));
    }
    let object = json!({"type": "summary", "success": !console.has_errors(), "messages": messages.len(), "cut_off": overflowing});
    console.status(&(summary + &console.tally()), &object);
    Ok(())
}

struct Picture {
    font: FilePath,
    output: FilePath,
}

impl Picture {
    fn plan(png: &Path, project: &Project, context: &Context) -> Result<Picture, Diagnostic> {
        let output = FilePath::from_disk(&project.root, &context.path(png));
        let font = project.settings.text.font.ok_or_else(|| {
            Diagnostic::new(Code::NoFont, "This project has no font to draw with")
                .help("set 'text.font' in rotom.toml to the game's dialog font")
        })?;
        let refusal = |what: &str| Diagnostic::new(Code::InvalidOutput, format!("'{output}' {what}"));
        if !output.extension().eq_ignore_ascii_case("png") {
            Err(refusal("is not named like a picture").help("give --png a name that ends in .png"))
        } else if output == font.with_extension("png") {
            Err(refusal("is the font itself").help("give --png the name of the picture to write"))
        } else {
            Ok(Picture { font, output })
        }
    }

    fn draw(&self, messages: &[Shown], dialog: TextBox<'_>, disk: &Disk<'_>) -> Result<Vec<u8>, Diagnostic> {
        let captions: Vec<String> = messages.iter().map(Shown::title).collect();
        let bands = messages.iter().zip(&captions);
        let bands = bands.map(|(message, caption)| (caption.as_str(), &message.text, message.text_box(dialog)));
        Glyphs::load(disk, self.font)?.draw(bands)
    }
}
