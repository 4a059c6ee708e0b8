//! Adds egui unless the game does, on the right camera and with sound keyboard input.

use bevy::asset::AssetEventSystems;
use bevy::input::keyboard::{Key, KeyboardFocusLost, KeyboardInput};
use bevy::prelude::*;
use bevy_egui::helpers::{bevy_to_egui_key, bevy_to_egui_physical_key};
use bevy_egui::{
    EguiClipboard, EguiContext, EguiContextSettings, EguiGlobalSettings, EguiInput, EguiPlugin, EguiPostUpdateSet,
    EguiPreUpdateSet, EguiSchedule, PrimaryEguiContext, egui,
};

use crate::game::view::command_camera::Cameras;

pub(super) fn build(app: &mut App) {
    app.init_resource::<EguiGlobalSettings>();
    // Otherwise new letters and pictures reach the renderer a frame after the text that needs them.
    app.configure_sets(PostUpdate, EguiPostUpdateSet::PostProcessOutput.before(AssetEventSystems));
}

/// Bevy refuses a plugin twice, so this waits until all the game's are in.
pub(super) fn finish(app: &mut App) {
    if app.get_sub_app(bevy::render::RenderApp).is_none() || app.is_plugin_added::<EguiPlugin>() {
        return;
    }
    app.add_plugins(EguiPlugin::default());
    EguiPlugin::default().finish(app);
    // egui would take the first camera that it sees.
    if std::mem::take(&mut app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context) {
        app.add_systems(PreUpdate, follow_camera.before(EguiPreUpdateSet::InitContexts));
        app.add_systems(PreUpdate, type_keys.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass));
    }
}

fn follow_camera(
    cameras: Cameras,
    all: Query<(Entity, &Camera)>,
    holders: Query<Entity, With<PrimaryEguiContext>>,
    mut commands: Commands,
) {
    let any = || all.iter().find(|(_, camera)| camera.is_active).map(|(entity, _)| entity);
    let Some(camera) = cameras.active().or_else(any).filter(|&camera| !holders.contains(camera)) else { return };
    for holder in &holders {
        commands.entity(holder).remove::<(PrimaryEguiContext, EguiSchedule, EguiContext)>();
    }
    let mut settings = EguiContextSettings::default();
    settings.input_system_settings.run_write_keyboard_input_messages_system = false;
    commands.entity(camera).insert((PrimaryEguiContext, EguiContext::default(), settings));
}

fn type_keys(
    (mut keys, mut focus_lost): (MessageReader<KeyboardInput>, MessageReader<KeyboardFocusLost>),
    cameras: Cameras,
    mut input: Single<&mut EguiInput, With<PrimaryEguiContext>>,
    mut clipboard: ResMut<EguiClipboard>,
    mut typist: Local<Typist>,
) {
    let window = cameras.window().map(|(entity, _)| entity);
    for key in keys.read().filter(|key| Some(key.window) == window) {
        input.events.extend(typist.events(key, || clipboard.get_text()));
    }
    if focus_lost.read().count() > 0 {
        *typist = default();
    }
}

/// Follows the modifiers key by key. bevy_egui reads them once a frame, so in a slow one Ctrl+A types an "a".
#[derive(Default)]
pub(in crate::game) struct Typist(egui::Modifiers);

impl Typist {
    pub fn events(&mut self, input: &KeyboardInput, paste: impl FnOnce() -> Option<String>) -> Vec<egui::Event> {
        let pressed = input.state.is_pressed();
        let modifiers = &mut self.0;
        match input.logical_key {
            Key::Shift => modifiers.shift = pressed,
            Key::Control => modifiers.ctrl = pressed,
            Key::Alt => modifiers.alt = pressed,
            Key::Super | Key::Meta => modifiers.mac_cmd = pressed,
            _ => {}
        }
        // Windows reports AltGr as Ctrl with Alt.
        modifiers.command = modifiers.mac_cmd || modifiers.ctrl && !modifiers.alt;
        let physical_key = bevy_to_egui_physical_key(&input.key_code);
        let key = bevy_to_egui_key(&input.logical_key).or(physical_key);
        let effect = match (&input.logical_key, key.filter(|_| modifiers.command)) {
            _ if !pressed => None,
            (_, Some(egui::Key::C)) => Some(egui::Event::Copy),
            (_, Some(egui::Key::X)) => Some(egui::Event::Cut),
            (_, Some(egui::Key::V)) => paste().map(egui::Event::Paste),
            _ if modifiers.command => None,
            (Key::Space, _) => Some(egui::Event::Text(" ".into())),
            (Key::Character(text), _) if !text.contains(char::is_control) => Some(egui::Event::Text(text.to_string())),
            _ => None,
        };
        let event =
            key.map(|key| egui::Event::Key { key, physical_key, pressed, repeat: false, modifiers: *modifiers });
        effect.into_iter().chain(event).collect()
    }
}
